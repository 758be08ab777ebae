//! The sequences that have fed the keys.

use super::key::Key;
use super::obstacles::Obstacles;
use super::sequence_users::User;
use crate::error::{Error, Result};
use crate::server::Server;
use crate::text::array;

row! {
    pub struct Sequence {
        pub id: u32,
        /// Its schema, its name, and the name that it retires under, each quoted.
        pub schema: String,
        pub name: String,
        pub retired_name: String,
        is_narrow: bool,
        /// The key column that owns it, qualified.
        pub owner: Option<String>,
        /// If it is the key's identity: the statements that drop that, and that bring it back, up to
        /// the value to restart with.
        pub drop_identity: Option<String>,
        pub add_identity: Option<String>,
        /// The other columns that draw from it, or the extension that it belongs to.
        pub sharers: Option<String>,
        /// The options that give it back its increment.
        pub pace: String,
        /// The options that give it all of `bigint`'s range, unless it has that, and those that undo them.
        pub stretch: Option<String>,
        pub range: String,
        ..
        /// The descriptions of what holds its OID and cannot be switched to the new default.
        pub holders: Vec<String>,
    }
}

pub struct Sequences {
    pub all: Vec<Sequence>,
    /// The views' defaults and rules that get the new default too.
    pub redirected: Vec<User>,
    pub widen_only: bool,
}

impl Sequences {
    /// Citus has copied the sequences `distributed` to its nodes, and allows no change to them.
    pub fn find(
        server: &dyn Server,
        keys: &[Key],
        distributed: &[u32],
        widen_only: bool,
        obstacles: &mut Obstacles,
    ) -> Result<Self> {
        let keys: Vec<&Key> = keys.iter().filter(|key| !key.is_further).collect();
        let members =
            || (keys.iter()).flat_map(|key| key.family.iter().map(move |table| (*key, table)));
        let [tables, numbers] = Key::arrays(members().map(|(key, _)| key));
        let family = array(members().map(|(_, table)| table));
        let keep = array(members().map(|(key, _)| key.is_snowflake));
        let mut sequences = Self {
            all: server.rows(
                include_str!("sequences.sql"),
                &[&tables, &numbers, &family, &keep],
            )?,
            redirected: Vec::new(),
            widen_only,
        };
        for sequence in (sequences.all.iter_mut()).filter(|it| distributed.contains(&it.id)) {
            sequence.owner = None;
            sequence
                .sharers
                .get_or_insert_with(|| "the other nodes of Citus".into());
        }
        if !widen_only {
            sequences.sort_users(User::find(server, sequences.left(), &keys)?);
        }
        let renamed = sequences.retiring().filter(|s| !s.is_identity());
        let [changed, renamed] = [array(sequences.changed()), array(renamed.map(|s| s.id))];
        obstacles.ask(
            server,
            include_str!("sequence_obstacles.sql"),
            &[&changed, &renamed],
        )?;
        let shared = sequences.all.iter().filter(|_| !widen_only);
        (shared.filter_map(Sequence::shared_identity)).for_each(|obstacle| obstacles.add(obstacle));
        Ok(sequences)
    }

    /// Sorts what holds a sequence into what shares it, what can follow the key, and what will fail.
    fn sort_users(&mut self, mut users: Vec<User>) {
        let is_stranger = |user: &User| user.is_view_default && user.relation.is_none();
        users.sort_by_key(|user| !is_stranger(user));
        for user in users {
            let place = self.all.binary_search_by_key(&user.sequence, |s| s.id);
            let sequence = &mut self.all[place.expect("the query sorts them")];
            // What draws from a shared sequence may do so for another column.
            let is_for_key = sequence.sharers.is_none() || user.is_named_as_key;
            if is_stranger(&user) {
                let all: Vec<String> = sequence
                    .sharers
                    .take()
                    .into_iter()
                    .chain([user.description])
                    .collect();
                sequence.sharers = Some(all.join(", "));
            } else if is_for_key && user.can_switch() && !sequence.is_identity() {
                self.redirected.push(user);
            } else {
                sequence.holders.push(user.description);
            }
        }
    }

    /// The sequences that will stop answering to their names.
    pub fn retiring(&self) -> impl Iterator<Item = &Sequence> {
        self.all
            .iter()
            .filter(|s| s.sharers.is_none() && !self.widen_only)
    }

    /// The OIDs of those.
    pub fn retired(&self) -> impl Iterator<Item = u32> {
        self.retiring().map(|sequence| sequence.id)
    }

    /// The OIDs of the sequences that the keys stop calling.
    pub fn left(&self) -> impl Iterator<Item = u32> {
        self.all.iter().filter(|_| !self.widen_only).map(|s| s.id)
    }

    /// The OIDs of the sequences that some statement changes.
    pub fn changed(&self) -> impl Iterator<Item = u32> {
        let is_changed = |sequence: &&Sequence| match self.widen_only {
            true => sequence.needs_widening(),
            false => sequence.sharers.is_none() || sequence.owner.is_some(),
        };
        self.all.iter().filter(is_changed).map(|s| s.id)
    }
}

impl Sequence {
    pub fn is_identity(&self) -> bool {
        self.drop_identity.is_some()
    }

    /// An identity's sequence is widened with its column.
    pub fn needs_widening(&self) -> bool {
        self.is_narrow && !self.is_identity() && self.sharers.is_none()
    }

    pub fn description(&self) -> String {
        format!("sequence {}.{}", self.schema, self.name)
    }

    fn shared_identity(&self) -> Option<Error> {
        let users = self
            .sharers
            .clone()
            .unwrap_or_else(|| self.holders.join(", "));
        let sequence = self.description();
        (self.is_identity() && !users.is_empty())
            .then_some(Error::SharedIdentity { sequence, users })
    }
}
