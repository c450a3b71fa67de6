//! Ask and tell from async code, with four questions in flight. It works on any runtime.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use mbf_learn::{Domain, Error, Point, Session, Stop};

const JOBS: usize = 4;

async fn drive(session: &mut Session) -> Result<Stop, Error> {
    let mut calls = Vec::new();
    loop {
        while calls.len() < JOBS
            && let Some(point) = session.ask()
        {
            calls.push(Box::pin(remote_test(point)));
        }
        // With no question to ask and none to wait for, the session has stopped.
        if calls.is_empty() {
            return Ok(session.stop());
        }
        let (point, answer) = first_ready(&mut calls).await;
        session.tell(&point, answer)?;
    }
}

/// Stands for a call over the network. Larger points take longer, so answers come out of order.
async fn remote_test(point: Point) -> (Point, bool) {
    for _ in point.ones() {
        yield_now().await;
    }
    let fails = point[3] && point[17] || point[29];
    (point, fails)
}

fn main() -> Result<(), Error> {
    let mut session = Session::new(&Domain::cube(40)?)?;
    assert_eq!(block_on(drive(&mut session))?, Stop::Complete);
    let fails = session.function().expect("the session is complete");
    println!("after {} calls: {fails}", session.counts().queries);
    assert_eq!(fails.dnf(), "x29 or (x3 and x17)");
    Ok(())
}

// A runtime has its own versions of the rest, such as `JoinSet` or `FuturesUnordered` for this one.
async fn first_ready<F: Future>(calls: &mut Vec<Pin<Box<F>>>) -> F::Output {
    poll_fn(|context| {
        for index in 0..calls.len() {
            if let Poll::Ready(output) = calls[index].as_mut().poll(context) {
                calls.swap_remove(index);
                return Poll::Ready(output);
            }
        }
        Poll::Pending
    })
    .await
}

async fn yield_now() {
    let mut yielded = false;
    poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut yielded, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

/// The future is `Send`, so a runtime with many threads could spawn it too.
fn block_on<T>(future: impl Future<Output = T> + Send) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}
