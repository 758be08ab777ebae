//! Splits a function's body into tokens, as far as finding its statements takes.

pub struct Token<'a> {
    pub text: &'a str,
    /// Where it starts in the body.
    pub start: usize,
}

impl Token<'_> {
    /// Whether it is one of the keywords or symbols in `words`, which spaces separate.
    pub fn is(&self, words: &str) -> bool {
        (words.split(' ')).any(|word| self.text.eq_ignore_ascii_case(word))
    }

    /// The name that it spells, as an identifier.
    pub fn name(&self) -> String {
        match self.text.strip_prefix('"') {
            Some(quoted) => quoted
                .strip_suffix('"')
                .unwrap_or(quoted)
                .replace("\"\"", "\""),
            None => self.text.to_ascii_lowercase(),
        }
    }

    /// The content of a string that has no escapes.
    pub fn string(&self) -> Option<String> {
        if let Some(quoted) = self.text.strip_prefix('\'') {
            return Some(quoted.strip_suffix('\'')?.replace("''", "'"));
        }
        let tag = dollar_tag(self.text)?;
        Some(self.text[tag.len()..].strip_suffix(tag)?.into())
    }
}

/// The tokens, without spaces and comments. What is left open runs to the end.
pub fn split(body: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = body[start..].chars().next() {
        let rest = &body[start..];
        let length = token_length(rest, first).unwrap_or(rest.len());
        if !(first.is_ascii_whitespace() || rest.starts_with("--") || rest.starts_with("/*")) {
            tokens.push(Token {
                text: &rest[..length],
                start,
            });
        }
        start += length;
    }
    tokens
}

/// The words of any text, in lower case.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c| !is_word_part(c) || c == '$');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn token_length(rest: &str, first: char) -> Option<usize> {
    if let Some(tag) = dollar_tag(rest) {
        return Some(rest[tag.len()..].find(tag)? + 2 * tag.len());
    }
    match rest.as_bytes() {
        [b'-', b'-', ..] => rest.find('\n'),
        [b'/', b'*', ..] => comment_length(rest.as_bytes()),
        [b'e' | b'E', b'\'', ..] => Some(1 + quoted_length(&rest.as_bytes()[1..], true)?),
        [b'\'' | b'"', ..] => quoted_length(rest.as_bytes(), false),
        [b':', b'=' | b':', ..] | [b'.', b'.', ..] | [b'<', b'<', ..] | [b'>', b'>', ..] => Some(2),
        _ if is_word_part(first) => rest.find(|c| !is_word_part(c)),
        _ => Some(1),
    }
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_$".contains(c) || !c.is_ascii()
}

/// The `$tag$` that `text` starts with.
fn dollar_tag(text: &str) -> Option<&str> {
    let name = text.strip_prefix('$')?;
    let length = name.find(|c| c == '$' || !is_word_part(c))?;
    let is_tag = name[length..].starts_with('$') && !name.starts_with(|c: char| c.is_ascii_digit());
    is_tag.then(|| &text[..length + 2])
}

fn quoted_length(text: &[u8], has_escapes: bool) -> Option<usize> {
    let (quote, mut at) = (text[0], 1);
    loop {
        at += match *text.get(at)? {
            b'\\' if has_escapes => 2,
            c if c == quote && text.get(at + 1) == Some(&quote) => 2,
            c if c == quote => return Some(at + 1),
            _ => 1,
        };
    }
}

/// Comments nest.
fn comment_length(text: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match text.get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}
