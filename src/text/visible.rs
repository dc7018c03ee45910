//! Users' text inside messages: what cannot be seen is named, and nothing in it can steer a terminal.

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

/// Signs that a word processor puts in place of a plain one.
struct LookAlike {
    signs: &'static str,
    remark: &'static str,
}

const LOOK_ALIKES: [LookAlike; 3] = [
    LookAlike { signs: "‘’“”„", remark: "is a curly quote, not a straight one" },
    LookAlike { signs: "–—−", remark: "is a long dash, not a hyphen" },
    LookAlike { signs: "…", remark: "is an ellipsis, not full stops" },
];

fn name(character: char) -> Option<&'static str> {
    INVISIBLE.iter().find(|(invisible, _)| *invisible == character).map(|(_, name)| *name)
}

/// Whether `character` shows as nothing or as a space, or changes how other text shows.
fn is_invisible(character: char) -> bool {
    // Marks of no width, and those that turn the direction of writing.
    let is_format = matches!(character, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}');
    let is_odd_space = character.is_whitespace() && character != ' ';
    let is_no_character = matches!(character, '\u{fffe}' | '\u{ffff}');
    character.is_control() || is_format || is_odd_space || is_no_character || name(character).is_some()
}

/// Whether [`explained`] has something to say about `character`.
pub fn is_deceptive(character: char) -> bool {
    is_invisible(character) || LOOK_ALIKES.iter().any(|look_alike| look_alike.signs.contains(character))
}

/// `text` with each invisible character written out, as `<no-break space>` or `<U+0007>`.
pub fn visible(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match name(character) {
            Some(name) => shown += &format!("<{name}>"),
            None if is_invisible(character) => shown += &format!("<U+{:04X}>", u32::from(character)),
            None => shown.push(character),
        }
    }
    shown
}

/// A `message` that quotes what was refused, made [`visible`], and with a word on each look-alike in it.
pub fn explained(message: &str) -> String {
    let mut shown = visible(message);
    if message.contains('\0') {
        shown += " (nulls suggest UTF-16 without its byte-order mark; save the text as UTF-8)";
    }
    // What comes before the first quotation, such as a file's name, is not at fault.
    let quoted = message.find(['\'', '"']).map_or("", |start| &message[start..]);
    for LookAlike { signs, remark } in LOOK_ALIKES {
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
    fn what_deceives_is_named_once_and_the_rest_is_left() {
        let once = explained("a–b: '“1\u{a0}2”\u{1b}[2J\u{7} misère ∧");
        assert_eq!(
            once,
            "a–b: '“1<no-break space>2”<escape>[2J<U+0007> misère ∧ (“ is a curly quote, not a straight one)"
        );
        assert_eq!(explained(&once), once);
    }
}
