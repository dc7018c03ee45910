//! Messages on standard error.

use std::io::Write;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use zeckon::text::visible;

/// Writes lines in which nothing can steer a terminal. If standard error is closed, there is nobody to tell.
pub fn say(text: &str) {
    let lines: String = text.split('\n').map(|line| visible(line) + "\n").collect();
    let _ = std::io::stderr().write_all(lines.as_bytes());
}

/// As [`say`], but gives up after `patience`: standard error may be a pipe that nobody reads.
pub fn say_within(patience: Duration, text: String) {
    let (sender, said) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || {
        say(&text);
        sender.send(())
    });
    let _ = said.recv_timeout(patience);
}
