//! Finds the blocks, the declarations and the SQL in a PL/pgSQL body, in order. Branches are ignored.
//!
//! PL/pgSQL's own compiler has no interface that leaves a connection's cached functions alone.

use std::collections::HashMap;

use snowid_convert::tokens::{self, Token};

use super::types;

pub enum Piece {
    /// A block or a loop begins, with its label. What is declared in it lasts until its `End`.
    Begin(String),
    End,
    /// A variable, with a query that gives a value of its type, and whether it is an alias for that.
    Declare {
        name: String,
        like: String,
        is_alias: bool,
    },
    Run(Sql, Destination),
}

#[derive(Clone)]
pub enum Sql {
    Static(String),
    /// An `EXECUTE`: its command if that is one string, and queries for the command and the values.
    Dynamic {
        command: Option<String>,
        expression: String,
        using: String,
    },
}

/// Where a query's columns go.
pub enum Destination {
    Nowhere,
    /// Variables, or parts of them.
    Into(Vec<String>),
    /// The left side of an assignment, which takes a row whole.
    Variable(String),
    Return,
    ReturnQuery,
}

type Tokens<'a> = &'a [Token<'a>];

struct Splitter<'a> {
    body: &'a str,
    rest: Tokens<'a>,
    /// Each with its query and the names of its arguments.
    cursors: HashMap<String, (Sql, Vec<String>)>,
    pieces: Vec<Piece>,
}

pub fn split(body: &str) -> Vec<Piece> {
    let tokens = tokens::split(body);
    let mut splitter = Splitter {
        body,
        rest: &tokens,
        cursors: HashMap::new(),
        pieces: Vec::new(),
    };
    let (mut declares, mut label) = (false, String::new());
    while let [first, after @ ..] = splitter.rest {
        pgrx::check_for_interrupts!();
        if !declares && first.is("declare begin loop while for foreach") {
            let label = std::mem::take(&mut label);
            splitter.pieces.push(Piece::Begin(label));
        }
        if first.is("declare begin") {
            declares = first.is("declare");
            splitter.rest = after;
        } else if first.is("# <<") {
            // An option, or a label.
            if let ([name, ..], true) = (after, first.is("<<")) {
                label = name.name();
            }
            splitter.rest = after.get(2..).unwrap_or_default();
        } else if declares {
            let declaration = splitter.take_until(";");
            splitter.declaration(declaration);
        } else {
            splitter.construct(first, after);
        }
    }
    splitter.pieces
}

/// The tokens before and after the first of `words` that is outside all parentheses and `CASE`s.
fn cut<'a>(tokens: Tokens<'a>, words: &str) -> (Tokens<'a>, Tokens<'a>) {
    let mut depth = 0;
    for (place, token) in tokens.iter().enumerate() {
        let is_field = place > 0 && tokens[place - 1].is(". as");
        if token.is(words) && (depth <= 0 && !is_field || token.is(";")) {
            return (&tokens[..place], &tokens[place + 1..]);
        }
        depth += i32::from(token.is("( [") || token.is("case") && !is_field);
        depth -= i32::from(token.is(") ]") || token.is("end") && !is_field);
    }
    (tokens, &[])
}

impl<'a> Splitter<'a> {
    fn take_until(&mut self, words: &str) -> Tokens<'a> {
        let (taken, rest) = cut(self.rest, words);
        self.rest = rest;
        taken
    }

    fn text(&self, tokens: Tokens) -> &'a str {
        let end = tokens.last().map_or(0, |last| last.start + last.text.len());
        &self.body[tokens.first().map_or(0, |first| first.start)..end]
    }

    fn select(&mut self, expression: Tokens, destination: Destination) {
        if !expression.is_empty() {
            let sql = Sql::Static(format!("SELECT {}", self.text(expression)));
            self.pieces.push(Piece::Run(sql, destination));
        }
    }

    fn declare(&mut self, name: &Token, like: &str, is_alias: bool) {
        let (name, like) = (name.name(), format!("SELECT {like}"));
        self.pieces.push(Piece::Declare {
            name,
            like,
            is_alias,
        });
    }

    fn declaration(&mut self, tokens: Tokens) {
        types::check_depth();
        let [name, rest @ ..] = tokens else { return };
        let (kind, value) = cut(rest, ":= = default");
        let (kind, _) = cut(kind, "not collate");
        let kind = match kind {
            [constant, kind @ ..] if constant.is("constant") => kind,
            kind => kind,
        };
        let like = match kind {
            [alias, _, other @ ..] if alias.is("alias") => {
                return self.declare(name, self.text(other), true);
            }
            _ if kind.iter().take(3).any(|token| token.is("cursor")) => {
                let mut arguments = cut(cut(cut(rest, "for is").0, "(").1, ")").0;
                let mut names = Vec::new();
                while !arguments.is_empty() {
                    let (argument, others) = cut(arguments, ",");
                    names.extend(argument.first().map(|name| name.text.to_owned()));
                    // No argument is a cursor itself, and reading one that says so could take minutes.
                    if !argument.iter().skip(1).any(|token| token.is("cursor")) {
                        self.declaration(argument);
                    }
                    arguments = others;
                }
                let query = Sql::Static(self.text(cut(rest, "for is").1).into());
                self.cursors.insert(name.name(), (query, names));
                "NULL::refcursor".into()
            }
            [table @ .., _, suffix] if suffix.is("rowtype") => {
                format!("NULL::{}", self.text(table))
            }
            [table @ .., dot, column, _, suffix] if suffix.is("type") && dot.is(".") => {
                format!("(NULL::{}).{}", self.text(table), column.text)
            }
            [variable, percent, _] if percent.is("%") => variable.text.into(),
            _ => format!("NULL::{}", self.text(kind)),
        };
        self.declare(name, &like, false);
        self.select(value, Destination::Variable(name.text.into()));
    }

    /// Takes the head of a branch or a loop, or a whole statement.
    fn construct(&mut self, first: &Token, after: Tokens<'a>) {
        let end = match first.text.to_ascii_lowercase().as_str() {
            "else" | "loop" | "exception" => return self.rest = after,
            "if" | "elsif" | "elseif" | "when" => "then",
            "case" => return self.case(after),
            "while" | "for" | "foreach" => "loop",
            _ => {
                let statement = self.take_until(";");
                return self.statement(statement);
            }
        };
        self.rest = after;
        let head = self.take_until(end);
        if first.is("for foreach") {
            self.loop_head(head);
        } else if !first.is("when") || head.iter().any(|token| token.is("( = < >")) {
            // Otherwise it lists errors or constants.
            self.select(head, Destination::Nowhere);
        }
    }

    fn case(&mut self, after: Tokens<'a>) {
        let (subject, _) = cut(after, "when");
        self.rest = &after[subject.len()..];
        self.select(subject, Destination::Nowhere);
    }

    fn loop_head(&mut self, head: Tokens) {
        let (targets, over) = cut(head, "in");
        let (targets, _) = cut(targets, "slice");
        let sql = match over {
            [array, values @ ..] if array.is("array") => {
                Sql::Static(format!("SELECT unnest({})", self.text(values)))
            }
            [first, rest @ ..] if !cut(over, "..").1.is_empty() => {
                let (start, end) = cut(if first.is("reverse") { rest } else { over }, "..");
                targets
                    .iter()
                    .for_each(|name| self.declare(name, "0", false));
                self.select(start, self.targets(targets));
                return self.select(cut(end, "by").0, self.targets(targets));
            }
            [cursor, arguments @ ..] if self.cursors.contains_key(&cursor.name()) => {
                self.pass_to_cursor(cursor, arguments);
                targets
                    .iter()
                    .for_each(|name| self.declare(name, "NULL::record", false));
                self.cursors[&cursor.name()].0.clone()
            }
            _ => self.query(over),
        };
        self.pieces.push(Piece::Run(sql, self.targets(targets)));
    }

    fn statement(&mut self, tokens: Tokens) {
        let [first, rest @ ..] = tokens else { return };
        let (target, value) = cut(tokens, ":= =");
        if !value.is_empty() && target_length(target) == target.len() {
            return self.select(value, Destination::Variable(self.text(target).into()));
        }
        match (first.text.to_ascii_lowercase().as_str(), rest) {
            ("end", [kind, ..]) if kind.is("if case") => {}
            ("end", _) => self.pieces.push(Piece::End),
            ("null" | "get" | "close" | "move" | "commit" | "rollback", _) => {}
            ("perform" | "assert", _) => self.select(rest, Destination::Nowhere),
            ("exit" | "continue", _) => self.select(cut(rest, "when").1, Destination::Nowhere),
            ("raise", _) => self.select(cut(cut(rest, "using").0, ",").1, Destination::Nowhere),
            ("return", [query, rest @ ..]) if query.is("query") => {
                self.pieces
                    .push(Piece::Run(self.query(rest), Destination::ReturnQuery));
            }
            ("return", [next, rest @ ..]) if next.is("next") => {
                self.select(rest, Destination::Return)
            }
            ("return", _) => self.select(rest, Destination::Return),
            ("open", [cursor, arguments @ ..]) => {
                if let (_, query @ [_, ..]) = cut(rest, "for") {
                    let unbound = (self.query(query), Vec::new());
                    self.cursors.insert(cursor.name(), unbound);
                }
                self.pass_to_cursor(cursor, arguments);
                self.fetch(cursor, Destination::Nowhere);
            }
            ("fetch", _) => {
                if let ([.., cursor], targets) = cut(rest, "into") {
                    self.fetch(cursor, self.targets(targets));
                }
            }
            _ => self.command(tokens),
        }
    }

    fn pass_to_cursor(&mut self, cursor: &Token, arguments: Tokens) {
        if let (Some((_, names)), [open, values @ .., _]) =
            (self.cursors.get(&cursor.name()), arguments)
            && open.is("(")
        {
            self.select(values, Destination::Into(names.clone()));
        }
    }

    fn fetch(&mut self, cursor: &Token, destination: Destination) {
        let query = match self.cursors.get(&cursor.name()) {
            Some((query, _)) => query.clone(),
            // Another function opened it.
            None => Sql::Dynamic {
                command: None,
                expression: "SELECT".into(),
                using: "SELECT".into(),
            },
        };
        self.pieces.push(Piece::Run(query, destination));
    }

    /// SQL or an `EXECUTE`, which may have an `INTO` anywhere.
    fn command(&mut self, tokens: Tokens) {
        let is_into = |pair: &[Token]| pair[1].is("into") && !pair[0].is("insert merge");
        let Some(place) = tokens.windows(2).position(is_into) else {
            return self
                .pieces
                .push(Piece::Run(self.query(tokens), Destination::Nowhere));
        };
        let (before, mut after) = (&tokens[..=place], &tokens[place + 2..]);
        if let [strict, rest @ ..] = after
            && strict.is("strict")
        {
            after = rest;
        }
        let mut length = target_length(after);
        while after.get(length).is_some_and(|token| token.is(",")) {
            length += 1 + target_length(&after[length + 1..]);
        }
        let (targets, after) = after.split_at(length);
        let text = format!("{} {}", self.text(before), self.text(after));
        let rejoined = Splitter {
            body: &text,
            rest: &[],
            cursors: HashMap::new(),
            pieces: Vec::new(),
        };
        let sql = rejoined.query(&tokens::split(&text));
        self.pieces.push(Piece::Run(sql, self.targets(targets)));
    }

    fn query(&self, tokens: Tokens) -> Sql {
        match tokens {
            [execute, rest @ ..] if execute.is("execute") => {
                let (expression, using) = cut(rest, "using");
                Sql::Dynamic {
                    command: match expression {
                        [only] => only.string(),
                        _ => None,
                    },
                    expression: format!("SELECT {}", self.text(expression)),
                    using: format!("SELECT {}", self.text(using)),
                }
            }
            _ => Sql::Static(self.text(tokens).into()),
        }
    }

    fn targets(&self, mut tokens: Tokens) -> Destination {
        let mut targets = Vec::new();
        while !tokens.is_empty() {
            let (target, rest) = cut(tokens, ",");
            targets.push(self.text(target).into());
            tokens = rest;
        }
        Destination::Into(targets)
    }
}

/// How many of the first tokens are a name with its fields and subscripts.
fn target_length(tokens: Tokens) -> usize {
    let mut length = 1;
    loop {
        length += match tokens.get(length) {
            Some(token) if token.is(".") => 2,
            Some(token) if token.is("[") => cut(&tokens[length + 1..], "]").0.len() + 2,
            _ => return length.min(tokens.len()),
        };
    }
}
