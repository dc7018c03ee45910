//! Adding to a file so that a full disk leaves no half of a line.

use std::fs::File;
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};

/// Adds all of `bytes` to the end of a regular file, or none: the start of a number would read as another number.
pub fn append_whole(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    let mut written = 0;
    while written < bytes.len() {
        match file.write(&bytes[written..]) {
            Ok(0) => return Err(give_up(file, written, ErrorKind::WriteZero.into())),
            Ok(more) => written += more,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(give_up(file, written, error)),
        }
    }
    Ok(())
}

/// Takes back the bytes that were `written` before `error`, and adds to the error if that fails too.
fn give_up(file: &File, written: usize, error: io::Error) -> io::Error {
    match take_back(file, written as u64) {
        Ok(()) => error,
        Err(_) => io::Error::new(error.kind(), format!("{error}; its last line is cut short")),
    }
}

/// Removes the last `bytes` that were written through this handle.
fn take_back(mut file: &File, bytes: u64) -> io::Result<()> {
    if bytes == 0 {
        return Ok(());
    }
    let end = file.stream_position()?;
    if end != file.metadata()?.len() {
        return Err(io::Error::other("another program's text follows"));
    }
    file.set_len(end - bytes)?;
    file.seek(SeekFrom::Start(end - bytes))?;
    Ok(())
}
