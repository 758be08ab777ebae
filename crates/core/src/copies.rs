//! Which node numbers a data directory may issue under, given whether it is an original, a copy or
//! a promoted standby.
//!
//! A fixed number belongs to one data directory. The file `snowid_numbers` lists the directory's
//! numbers, and goes with every copy. A copy turns that list into the numbers that it must not use.
//!
//! The file is text: a line `snowid numbers 1`, then a line `name value…` for each field of
//! [`Numbers`], a line `end`, and zeros up to a multiple of 4,096 bytes.

use std::collections::BTreeSet;
use std::str::FromStr;

use crate::error::{Birth, CopyError, Error};

const HEADER: &str = "snowid numbers 1";
/// The file is padded to a multiple of this, so that its length seldom changes: a base backup
/// measures a file before it opens it.
const BLOCK_BYTES: usize = 4096;
/// A stamp starts with the name. With a greater one, monitors would take its sequence for nearly full.
const GREATEST_NAME: u64 = 1 << 24;
const BIRTHS: [(Birth, &str); 5] = [
    (Birth::Original, "original"),
    (Birth::Promotion, "promotion"),
    (Birth::Files, "files"),
    (Birth::Target, "target"),
    (Birth::Archive, "archive"),
];

/// The meaning of `snowid.on_copy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnCopy {
    Refuse,
    TakeOver,
}

impl OnCopy {
    /// The value as the setting spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Refuse => "refuse",
            Self::TakeOver => "take_over",
        }
    }
}

impl FromStr for OnCopy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_separator = |c: char| c.is_whitespace() || "_-".contains(c);
        match text.replace(is_separator, "").to_ascii_lowercase().as_str() {
            "refuse" => Ok(Self::Refuse),
            "takeover" => Ok(Self::TakeOver),
            _ => Err(CopyError::OnCopy(text.chars().take(80).collect()).into()),
        }
    }
}

/// The data directory and node number that last issued IDs in a database. A stamp travels in the
/// WAL, so it also reaches a standby that was made before its source wrote `snowid_numbers`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// The data directory's [`Numbers::directory`].
    pub directory: u32,
    pub node: u32,
}

impl Stamp {
    /// The stamp that a sequence holds. It holds 0 until there is one.
    pub fn from_value(value: i64) -> Option<Self> {
        (value >> 32 > 0).then_some(Self {
            directory: (value >> 32) as u32,
            node: value as u32,
        })
    }

    /// The value for a sequence.
    pub fn value(self) -> i64 {
        i64::from(self.directory) << 32 | i64::from(self.node)
    }
}

/// Whom a number is set for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The whole server, which has one such number at a time.
    Server,
    /// A database, a role or a session.
    Narrower,
}

/// Whether a data directory may use a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Free,
    /// The number belongs to a server that this one is a copy of. It may not be used until someone
    /// takes it over.
    Copied,
    /// The number belongs to the server that this one was promoted from. It may not be used while
    /// that server is in use.
    Followed,
}

/// What a data directory knows of node numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Numbers {
    /// A random name, from 1 to 2^24, that the directory has until it is copied or promoted.
    pub directory: u32,
    /// The timeline on which it got that name.
    pub timeline: u32,
    /// How it came to be. It is `Original` again once its source is known to be gone.
    pub birth: Birth,
    /// The directory's own numbers: that of the whole server, and those of databases, roles and
    /// sessions.
    server: Option<u32>,
    narrower: BTreeSet<u32>,
    /// The numbers of directories that it is a copy of, and the name of the last of those.
    copied: BTreeSet<u32>,
    copied_from: u32,
    /// The numbers of the directory that it was promoted from.
    followed: BTreeSet<u32>,
}

impl Numbers {
    /// A directory that came to be by `birth`, and found `earlier` in its file.
    pub fn new(earlier: Option<&Self>, birth: Birth, timeline: u32, random: u64) -> Self {
        let mut new = Self {
            directory: (random % GREATEST_NAME) as u32 + 1,
            timeline,
            birth,
            server: None,
            narrower: BTreeSet::new(),
            copied: BTreeSet::new(),
            copied_from: 0,
            followed: BTreeSet::new(),
        };
        if let Some(earlier) = earlier {
            (new.copied, new.copied_from) = (earlier.copied.clone(), earlier.copied_from);
            let inherited = (earlier.server.iter())
                .chain(&earlier.narrower)
                .chain(&earlier.followed);
            if birth.is_copy() {
                new.copied.extend(inherited);
                new.copied_from = earlier.directory;
            } else {
                new.followed.extend(inherited);
            }
        }
        new
    }

    /// Notes the number in a database's stamp as one of the source's, unless the stamp or the
    /// number is this directory's own.
    pub fn note(&mut self, stamp: Stamp) {
        if stamp.directory == self.directory || self.owns(stamp.node) {
            return;
        }
        if self.birth.is_copy() {
            self.copied.insert(stamp.node);
            self.copied_from = stamp.directory;
            return;
        }
        // The source was a copy that has issued under this number, so it had taken the number over.
        if stamp.directory != self.copied_from {
            self.copied.remove(&stamp.node);
        }
        if self.birth == Birth::Promotion {
            self.followed.insert(stamp.node);
        }
    }

    /// Whether the directory has bound `node`.
    pub fn owns(&self, node: u32) -> bool {
        self.server == Some(node) || self.narrower.contains(&node)
    }

    /// Whether the directory may use `node`.
    pub fn verdict(&self, node: u32) -> Verdict {
        match (self.copied.contains(&node), self.followed.contains(&node)) {
            (true, _) => Verdict::Copied,
            (_, true) => Verdict::Followed,
            _ => Verdict::Free,
        }
    }

    /// Notes that the directory uses `node`, which is free.
    pub fn bind(&mut self, node: u32, scope: Scope) {
        match scope {
            Scope::Server => self.server = Some(node),
            Scope::Narrower => _ = self.narrower.insert(node),
        }
    }

    /// Notes that the promotion was a failover.
    pub fn end_failover(&mut self) {
        self.birth = Birth::Original;
        self.followed.clear();
    }

    /// Notes that the directories that this is a copy of are gone for good.
    pub fn take_over_copied(&mut self) {
        self.copied.clear();
        if self.birth.is_copy() {
            self.birth = Birth::Original;
        }
    }

    /// Notes that every source is gone for good.
    pub fn take_over(&mut self) {
        self.take_over_copied();
        self.end_failover();
    }

    /// The file's contents.
    pub fn to_bytes(&self) -> Vec<u8> {
        let birth = BIRTHS.iter().find(|(birth, _)| *birth == self.birth);
        let birth = birth.expect("every birth has a name").1;
        let mut text = format!("{HEADER}\nbirth {birth}\n");
        for (name, values) in [
            ("directory", vec![&self.directory]),
            ("timeline", vec![&self.timeline]),
            ("server", Vec::from_iter(&self.server)),
            ("narrower", Vec::from_iter(&self.narrower)),
            ("copied", Vec::from_iter(&self.copied)),
            ("copied_from", vec![&self.copied_from]),
            ("followed", Vec::from_iter(&self.followed)),
        ] {
            text += name;
            text.extend(values.iter().map(|value| format!(" {value}")));
            text += "\n";
        }
        let mut bytes = (text + "end\n").into_bytes();
        bytes.resize(bytes.len().next_multiple_of(BLOCK_BYTES), 0);
        bytes
    }

    /// Reads a file's contents, unless they are damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let text = str::from_utf8(bytes).ok()?.trim_end_matches('\0');
        let body = text.strip_prefix(HEADER)?.strip_suffix("\nend\n")?;
        let words = |name: &str| {
            let mut lines = body.lines().map(|line| line.split(' '));
            lines.find_map(|mut words| (words.next() == Some(name)).then_some(words))
        };
        let set = |name| -> Option<BTreeSet<u32>> {
            words(name)?.map(|word| word.parse().ok()).collect()
        };
        let birth = words("birth")?.next()?;
        Some(Self {
            directory: set("directory")?.pop_first()?,
            timeline: set("timeline")?.pop_first()?,
            birth: BIRTHS.iter().find(|(_, name)| *name == birth)?.0,
            server: set("server")?.pop_first(),
            narrower: set("narrower")?,
            copied: set("copied")?,
            copied_from: set("copied_from")?.pop_first()?,
            followed: set("followed")?,
        })
    }
}
