//! Lists of names, as people type and paste them.

const SEPARATORS: [char; 5] = [',', ';', '\n', '\r', '\t'];

/// The names in one argument. A separator counts unless it is in double quotes or among a function's
/// types. The list may be in the braces or brackets of an array, and each name in single quotes.
pub fn split(argument: &str) -> Vec<String> {
    let plain = argument.chars().filter_map(|character| match character {
        '\u{feff}' | '\u{200b}' => None,
        '\u{a0}' | '\u{202f}' | '\u{3000}' => Some(' '),
        '“' | '”' => Some('"'),
        '‘' | '’' => Some('\''),
        _ => Some(character),
    });
    let plain = String::from_iter(plain);
    let (mut is_quoted, mut depth) = (false, 0);
    let names = unwrap(unwrap(&plain, '{', '}'), '[', ']').split(|character| {
        match character {
            '"' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth -= 1,
            _ => {}
        }
        !is_quoted && depth <= 0 && SEPARATORS.contains(&character)
    });
    let names = names.map(|name| unwrap(name, '\'', '\'').trim());
    names
        .filter(|name| !name.is_empty())
        .map(String::from)
        .collect()
}

fn unwrap(text: &str, open: char, close: char) -> &str {
    let text = text.trim();
    let inside = text
        .strip_prefix(open)
        .and_then(|it| it.strip_suffix(close));
    inside.unwrap_or(text)
}
