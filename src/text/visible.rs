//! Users' text inside messages: what cannot be seen is named, and nothing in it can steer a terminal.

use std::borrow::Cow;

/// A message quotes at most so many characters of an input.
const MOST_QUOTED: usize = 80;
/// A message of more characters than this loses its middle, whatever has made it so long.
const MOST_IN_MESSAGE: usize = 800;

/// The invisible characters that people paste most, with their names.
const INVISIBLE: [(char, &str); 12] = [
    ('\0', "null"),
    ('\t', "tab"),
    ('\n', "line feed"),
    ('\r', "carriage return"),
    ('\u{1b}', "escape"),
    ('\u{a0}', "no-break space"),
    ('\u{ad}', "soft hyphen"),
    ('\u{2009}', "thin space"),
    ('\u{200b}', "zero-width space"),
    ('\u{202f}', "narrow no-break space"),
    ('\u{feff}', "byte-order mark"),
    (char::REPLACEMENT_CHARACTER, "not UTF-8"),
];

/// Signs that a word processor puts in place of a plain one, with a remark on them.
const LOOK_ALIKES: [(&str, &str); 3] = [
    ("‘’“”„", "is a curly quote, not a straight one"),
    ("–—−", "is a long dash, not a hyphen"),
    ("…", "is an ellipsis, not full stops"),
];

fn name(character: char) -> Option<&'static str> {
    INVISIBLE.iter().find(|(invisible, _)| *invisible == character).map(|(_, name)| *name)
}

/// Whether `character` shows as nothing or as a space, or changes how other text shows.
fn is_invisible(character: char) -> bool {
    let has_no_width = matches!(character, '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2065}');
    let is_odd_space = character.is_whitespace() && character != ' ';
    let is_no_character = matches!(character, '\u{fffe}' | '\u{ffff}');
    steers(character) || has_no_width || is_odd_space || is_no_character || name(character).is_some()
}

/// Whether [`explained`] has something to say about `character`.
pub fn is_deceptive(character: char) -> bool {
    is_invisible(character) || LOOK_ALIKES.iter().any(|(signs, _)| signs.contains(character))
}

/// Whether `character` acts on a terminal, breaks a line other than as a line feed, or turns the direction of writing.
fn steers(character: char) -> bool {
    let is_format =
        matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    is_format || (character.is_control() && character != '\n')
}

/// `text` with each invisible character written out, as `<no-break space>` or `<U+0007>`.
pub fn visible(text: &str) -> String {
    written_out(text, is_invisible)
}

/// `text` with only those characters written out that could steer a terminal. Line feeds stay.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if text.contains(steers) { written_out(text, steers).into() } else { text.into() }
}

fn written_out(text: &str, is_hidden: fn(char) -> bool) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match name(character) {
            _ if !is_hidden(character) => shown.push(character),
            Some(name) => shown += &format!("<{name}>"),
            None => shown += &format!("<U+{:04X}>", u32::from(character)),
        }
    }
    shown
}

/// `message`, with each of its quotations cut to a line.
pub fn shortened(message: &str) -> String {
    let mut short = String::new();
    let mut rest = message;
    while let Some((before, quoted, after)) = next_quotation(rest) {
        let line: String = quoted.chars().take_while(|&character| character != '\n').take(MOST_QUOTED).collect();
        short += before;
        short += &line;
        if line != quoted {
            short += "...";
        }
        // The closing mark opens no other quotation.
        let (mark, after) = after.split_at(1);
        short += mark;
        rest = after;
    }
    short += rest;

    let characters: Vec<char> = short.chars().collect();
    if characters.len() <= MOST_IN_MESSAGE {
        return short;
    }
    let kept = MOST_IN_MESSAGE / 4;
    let [start, end] = [&characters[..kept], &characters[characters.len() - kept..]].map(String::from_iter);
    format!("{start}...{end}")
}

/// The text up to and with the first opening mark, the quotation, and the text from its closing mark on. A mark opens
/// at the start of a word, so an apostrophe does not.
fn next_quotation(text: &str) -> Option<(&str, &str, &str)> {
    let starts_word = |&(at, _): &(usize, &str)| at == 0 || text[..at].ends_with([' ', '(']);
    let (opening, mark) = text.match_indices(['\'', '"', '`']).find(starts_word)?;
    let (before, rest) = text.split_at(opening + 1);
    let ends_word = |&(at, _): &(usize, &str)| !rest[at + 1..].starts_with(char::is_alphanumeric);
    let (closing, _) = rest.match_indices(mark).find(ends_word)?;
    Some((before, &rest[..closing], &rest[closing..]))
}

/// A `message` that quotes what was refused: [`shortened`], made [`visible`], and with a word on each look-alike in it.
pub fn explained(message: &str) -> String {
    let message = &shortened(message);
    let mut shown = visible(message);
    if message.contains('\0') {
        shown += " (nulls suggest UTF-16 without its byte-order mark; save the text as UTF-8)";
    }
    // What comes before the first quotation, such as a file's name, is not at fault.
    let quoted = message.find(['\'', '"']).map_or("", |start| &message[start..]);
    for (signs, remark) in LOOK_ALIKES {
        // A message that is built on another may have the remark already.
        if let Some(sign) = quoted.chars().find(|&sign| signs.contains(sign))
            && !message.contains(remark)
        {
            shown += &format!(" ({sign} {remark})");
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_quotes_at_most_a_line() {
        let long = "é".repeat(5000);
        let line = "é".repeat(MOST_QUOTED);
        let message = format!("the game's '{long}' in \"a\nb\" is wrong; write 'it's'");
        assert_eq!(shortened(&message), format!("the game's '{line}...' in \"a...\" is wrong; write 'it's'"));
        assert_eq!(shortened(&shortened(&message)), shortened(&message));
        for unquoted in [long, "' ".repeat(5000), "'".repeat(5000)] {
            assert!(shortened(&unquoted).chars().count() <= MOST_IN_MESSAGE);
        }
    }

    #[test]
    fn what_deceives_is_named_once_and_the_rest_is_left() {
        let once = explained("a–b: '“1\u{a0}2”\u{1b}[2J\u{7} misère ∧");
        assert_eq!(
            once,
            "a–b: '“1<no-break space>2”<escape>[2J<U+0007> misère ∧ (“ is a curly quote, not a straight one)"
        );
        assert_eq!(explained(&once), once);
    }
}
