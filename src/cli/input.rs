//! Standard input, a line at a time.

use std::io::BufRead;

use zeckon::Result;

use super::errors::{NamingFile, refusal};

const MAX_LINE_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Reads UTF-8 or UTF-16, with the line ends of any system.
pub struct InputLines {
    /// The byte-order mark decides, as for a rule file.
    decoder: encoding_rs::Decoder,
    unread: String,
    has_ended: bool,
    /// A line feed that follows a carriage return belongs to the same end of line.
    after_return: bool,
}

impl InputLines {
    pub fn new() -> Self {
        Self { decoder: encoding_rs::UTF_8.new_decoder(), unread: String::new(), has_ended: false, after_return: false }
    }

    /// The next line, trimmed, as soon as it is whole; None at the end.
    pub fn read(&mut self) -> Result<Option<String>> {
        loop {
            if let Some(line) = self.take_whole_line() {
                return Ok(Some(trimmed(&line)));
            }
            if self.unread.len() > MAX_LINE_BYTES {
                return refusal("a line of standard input is longer than 1 MiB");
            }
            if self.has_ended {
                let last = std::mem::take(&mut self.unread);
                return Ok(if last.is_empty() { None } else { Some(trimmed(&last)) });
            }
            self.decode_more()?;
        }
    }

    fn take_whole_line(&mut self) -> Option<String> {
        loop {
            let end = self.unread.find(['\n', '\r'])?;
            let line: String = self.unread.drain(..=end).collect();
            let is_rest_of_last_end = self.after_return && line == "\n";
            self.after_return = line.ends_with('\r');
            if !is_rest_of_last_end {
                return Some(line);
            }
        }
    }

    fn decode_more(&mut self) -> Result<()> {
        let mut input = std::io::stdin().lock();
        let bytes = input.fill_buf().at("standard input")?;
        self.has_ended = bytes.is_empty();
        let room = self.decoder.max_utf8_buffer_length(bytes.len()).expect("a buffer is small");
        self.unread.reserve(room);
        let (_, taken, _) = self.decoder.decode_to_string(bytes, &mut self.unread, self.has_ended);
        input.consume(taken);
        Ok(())
    }
}

/// Files that were joined have a byte-order mark at the start of each.
fn trimmed(line: &str) -> String {
    line.trim_start_matches(BYTE_ORDER_MARK).trim().to_owned()
}
