//! What a person types in answer to a prompt.

use std::io::{self, IsTerminal, Write};

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use zeckon::{Error, Result};

use super::errors::{NamingFile, STANDARD_OUTPUT};
use super::input::InputLines;
use super::stderr::say;

const TERMINAL: &str = "the terminal";

pub enum Prompter {
    /// At a terminal, with line editing and a history.
    Editor(Box<DefaultEditor>),
    Piped(InputLines),
}

pub fn show(text: &str) -> Result<()> {
    let mut out = io::stdout();
    out.write_all(text.as_bytes()).at(STANDARD_OUTPUT)?;
    out.flush().at(STANDARD_OUTPUT)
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
