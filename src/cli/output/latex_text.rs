//! Any text as LaTeX that prints it, and that compiles under pdfLaTeX with no package.

use zeckon::text::harmless;

/// Each character that only mathematics has a command for, and after it that command.
const SYMBOLS: &str = "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu \
    ξxi πpi ρrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi \
    ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ≤leq ≥geq ≠neq →to ∧wedge ∞infty ×times ±pm ·cdot";

/// The letters among `À` to `ž` that LaTeX's usual font cannot set.
const MISSING_LETTERS: &str = "ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų";
const PUNCTUATION: &str = "–—‘’“”…";

pub fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for character in harmless(text).chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => safe.extend(['\\', character]),
            // These would join into a dash or a quotation mark, or be read as an option of the row's end before.
            '-' | '\'' | '[' | '*' => safe.extend(['{', character, '}']),
            '\\' => safe += "\\textbackslash{}",
            '^' => safe += "\\textasciicircum{}",
            '~' => safe += "\\textasciitilde{}",
            '`' => safe += "\\textasciigrave{}",
            '<' => safe += "\\textless{}",
            '>' => safe += "\\textgreater{}",
            '|' => safe += "\\textbar{}",
            '"' => safe += "\\texttt{\\char34}",
            other if other.is_ascii() => safe.push(other),
            other => safe += &beyond_ascii(other),
        }
    }
    safe
}

fn beyond_ascii(character: char) -> String {
    if character.is_whitespace() {
        return "~".into();
    }
    if let Some(command) = SYMBOLS.split(' ').find_map(|symbol| symbol.strip_prefix(character)) {
        return format!("$\\{command}$");
    }
    let is_latin = ('À'..='ž').contains(&character) && !MISSING_LETTERS.contains(character);
    if is_latin || PUNCTUATION.contains(character) {
        return character.into();
    }
    // XeLaTeX and LuaLaTeX, which have this primitive, take any character. pdfLaTeX shows its number.
    format!("\\ifdefined\\Umathcode {character}\\else(U+{:04X})\\fi{{}}", u32::from(character))
}
