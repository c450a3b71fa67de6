//! Encodes a message and sends it. It builds with no features and with all of them, but two
//! mistakes break some of the combinations in between.

use std::io::{self, Write};

#[cfg(feature = "metrics")]
pub static SENT: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);

// The first mistake: `stdio` needs this too.
#[cfg(feature = "websocket")]
fn frame(message: &[u8]) -> Vec<u8> {
    [&message.len().to_be_bytes(), message].concat()
}

pub fn encode(message: &[u8]) -> Vec<u8> {
    #[cfg(feature = "trim")]
    let message = message.trim_ascii();
    #[cfg(feature = "limit")]
    let message = &message[..message.len().min(1024)];
    let bytes = message.to_vec();
    #[cfg(feature = "rle")]
    let bytes: Vec<u8> = (bytes.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(255)))
        .flat_map(|run| [run.len() as u8, run[0]])
        .collect();
    #[cfg(feature = "hex")]
    let bytes: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    #[cfg(feature = "escape")]
    let bytes = <[u8]>::escape_ascii(bytes.as_ref()).collect::<Vec<u8>>();
    // The second: after `hex` this is a `String`, unless `escape` has made bytes of it again.
    #[cfg(feature = "checksum")]
    let bytes = [&bytes[..], &[bytes.iter().fold(0, |sum, byte| sum ^ byte)]].concat();
    bytes.into()
}

pub fn send(mut sink: impl Write, message: &[u8]) -> io::Result<()> {
    #[cfg(feature = "log")]
    eprintln!("sending {} bytes", message.len());
    #[cfg(feature = "metrics")]
    SENT.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    sink.write_all(&encode(message))
}

#[cfg(feature = "file")]
pub fn to_file(path: &str, message: &[u8]) -> io::Result<()> {
    send(std::fs::File::create(path)?, message)
}

#[cfg(feature = "stdio")]
pub fn to_stdout(message: &[u8]) -> io::Result<()> {
    send(io::stdout(), &frame(message))
}

#[cfg(feature = "tcp")]
pub fn to_tcp(stream: &std::net::TcpStream, message: &[u8]) -> io::Result<()> {
    send(stream, message)
}

#[cfg(feature = "websocket")]
pub fn to_websocket(socket: impl Write, message: &[u8]) -> io::Result<()> {
    send(socket, &frame(message))
}
