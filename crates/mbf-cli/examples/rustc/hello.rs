fn main() {
    let gen = 6 * 7;
    println!("The answer is {}", gen as i32);
}
