//! What is typed or piped in: standard input a line at a time, and answers to a prompt.

use std::io::{self, BufRead, IsTerminal, Write};

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use zeckon::files::AtPath;
use zeckon::{Error, Result};

use super::errors::{STANDARD_OUTPUT, refusal, say};

const MAX_LINE_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: char = '\u{feff}';
const TERMINAL: &str = "the terminal";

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

pub fn show(text: &str) -> Result<()> {
    let mut out = io::stdout();
    out.write_all(text.as_bytes()).at(STANDARD_OUTPUT)?;
    out.flush().at(STANDARD_OUTPUT)
}

pub enum Prompter {
    /// At a terminal, with line editing and a history.
    Editor(Box<DefaultEditor>),
    Piped(InputLines),
}

impl Prompter {
    pub fn new() -> Result<Self> {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return Ok(Self::Piped(InputLines::new()));
        }
        let config = rustyline::Config::builder().auto_add_history(true).build();
        let editor = DefaultEditor::with_config(config).map_err(io::Error::other).at(TERMINAL)?;
        Ok(Self::Editor(Box::new(editor)))
    }

    /// The answer, trimmed; None at the end of the input.
    pub fn ask(&mut self, prompt: &str) -> Result<Option<String>> {
        match self {
            Self::Editor(editor) => edit(editor, prompt),
            Self::Piped(lines) => {
                show(prompt)?;
                let line = lines.read()?;
                if line.is_none() {
                    show("\n")?;
                }
                Ok(line)
            }
        }
    }

    /// As [`Prompter::ask`], but the prompt is no part of output that is piped.
    pub fn ask_aside(&mut self, prompt: &str) -> Result<Option<String>> {
        match self {
            Self::Editor(editor) => edit(editor, prompt),
            Self::Piped(lines) => {
                say(prompt);
                lines.read()
            }
        }
    }

    pub fn is_at_a_terminal(&self) -> bool {
        matches!(self, Self::Editor(_))
    }
}

fn edit(editor: &mut DefaultEditor, prompt: &str) -> Result<Option<String>> {
    match editor.readline(prompt) {
        Ok(line) => Ok(Some(line.trim().to_owned())),
        Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
            Ok(Some(char::REPLACEMENT_CHARACTER.into()))
        }
        Err(ReadlineError::Eof) => Ok(None),
        Err(ReadlineError::Interrupted) => {
            // The editor reads Ctrl-C as a key, so the signal is raised for it.
            signal_hook::low_level::raise(signal_hook::consts::SIGINT).at(TERMINAL)?;
            Err(Error::Cancelled)
        }
        Err(error) => Err(io::Error::other(error)).at(TERMINAL),
    }
}
