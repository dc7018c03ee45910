//! Standard input, a line at a time.

use std::io::BufRead;

use zeckon::Result;
use zeckon::internal::AtPath;

use super::refusal;

const MAX_LINE: usize = 1 << 20;

pub struct Lines {
    /// The byte-order mark decides, as for a rule file.
    decoder: encoding_rs::Decoder,
    unread: String,
    has_ended: bool,
    /// A line feed that follows a carriage return belongs to the same end of line.
    after_return: bool,
}

impl Lines {
    pub fn new() -> Self {
        Self { decoder: encoding_rs::UTF_8.new_decoder(), unread: String::new(), has_ended: false, after_return: false }
    }

    /// The next line, trimmed, as soon as it is whole; None at the end.
    pub fn read(&mut self) -> Result<Option<String>> {
        loop {
            if let Some(end) = self.unread.find(['\n', '\r']) {
                let line: String = self.unread.drain(..=end).collect();
                let is_rest_of_last_end = self.after_return && line == "\n";
                self.after_return = line.ends_with('\r');
                if !is_rest_of_last_end {
                    return Ok(Some(trimmed(&line)));
                }
            } else if self.unread.len() > MAX_LINE {
                return refusal("a line of standard input is longer than 1 MiB");
            } else if self.has_ended {
                let last = std::mem::take(&mut self.unread);
                return Ok((!last.is_empty()).then(|| trimmed(&last)));
            } else {
                self.decode_more()?;
            }
        }
    }

    fn decode_more(&mut self) -> Result<()> {
        let mut input = std::io::stdin().lock();
        let bytes = input.fill_buf().at("standard input".as_ref())?;
        self.has_ended = bytes.is_empty();
        self.unread.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).expect("a buffer is small"));
        let (_, taken, _) = self.decoder.decode_to_string(bytes, &mut self.unread, self.has_ended);
        input.consume(taken);
        Ok(())
    }
}

/// Files that were joined have a byte-order mark at the start of each.
fn trimmed(line: &str) -> String {
    line.trim_start_matches('\u{feff}').trim().to_owned()
}
