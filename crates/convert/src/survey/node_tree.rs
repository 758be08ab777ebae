//! Reads the text of a `pg_node_tree`, such as `{FUNCEXPR :funcresulttype 23 :args ({VAR :vartype 20})}`.
//!
//! It does not recurse, so no definition is too deep for it.

struct Stored<'a> {
    tag: &'a str,
    /// The node that it is in, and that node's field.
    parent: Option<(usize, &'a str)>,
    /// Each word that is no node, with its field.
    values: Vec<(&'a str, &'a str)>,
}

/// Its nodes are in the order of the text.
pub struct NodeTree<'a>(Vec<Stored<'a>>);

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a NodeTree<'a>,
    index: usize,
}

/// The fields that hold an expression's type.
const TYPES: &[&str] = &[
    "vartype",
    "paramtype",
    "consttype",
    "funcresulttype",
    "opresulttype",
    "resulttype",
    "aggtype",
    "wintype",
    "casetype",
    "coalescetype",
    "minmaxtype",
    "array_typeid",
    "refrestype",
    "typeId",
];
/// The fields that say whether a node is a cast: "1" if the user wrote it, and "2" if the parser did.
const FORMS: &[&str] = &[
    "funcformat",
    "relabelformat",
    "coerceformat",
    "coercionformat",
];

impl<'a> NodeTree<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut nodes: Vec<Stored> = Vec::new();
        let mut open: Vec<(usize, &str)> = Vec::new();
        let mut words = words(text);
        while let Some(word) = words.next() {
            match (word, open.last_mut()) {
                ("{", parent) => {
                    let (tag, parent) = (words.next().unwrap_or_default(), parent.map(|it| *it));
                    open.push((nodes.len(), ""));
                    nodes.push(Stored {
                        tag,
                        parent,
                        values: Vec::new(),
                    });
                }
                ("}", _) => drop(open.pop()),
                (_, Some((index, field))) => match word.strip_prefix(':') {
                    Some(name) => *field = name,
                    None => nodes[*index].values.push((field, word)),
                },
                (_, None) => {}
            }
        }
        Self(nodes)
    }

    pub fn nodes(&'a self) -> impl Iterator<Item = Node<'a>> {
        (0..self.0.len()).map(|index| Node { tree: self, index })
    }
}

/// Splits as PostgreSQL's `pg_strtok` does, and leaves out the parentheses of lists.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches([' ', '\n', '\t', '(', ')']);
        let (bytes, mut length) = (text.as_bytes(), 0);
        while length < bytes.len() && !b" \n\t(){}".contains(&bytes[length]) {
            length += if bytes[length] == b'\\' { 2 } else { 1 };
        }
        let (word, rest) = text.split_at_checked(length.max(1))?;
        text = rest;
        Some(word)
    })
}

impl<'a> Node<'a> {
    fn stored(self) -> &'a Stored<'a> {
        &self.tree.0[self.index]
    }

    pub fn tag(self) -> &'a str {
        self.stored().tag
    }

    pub fn value(self, field: &str) -> Option<&'a str> {
        self.any_value(&[field])
    }

    fn any_value(self, fields: &[&str]) -> Option<&'a str> {
        let mut values = self.stored().values.iter();
        values
            .find(|(field, _)| fields.contains(field))
            .map(|(_, value)| *value)
    }

    pub fn parent(self) -> Option<Self> {
        self.stored()
            .parent
            .map(|(index, _)| Self { index, ..self })
    }

    /// The first node in one of these fields.
    fn child(self, fields: &[&str]) -> Option<Self> {
        let later = (self.index + 1..self.tree.0.len()).map(|index| Self { index, ..self });
        let mut below = later
            .map_while(|node| Some((node, node.stored().parent.filter(|it| it.0 >= self.index)?)));
        let found =
            below.find(|(_, (parent, field))| *parent == self.index && fields.contains(field));
        found.map(|(node, _)| node)
    }

    /// The type of an expression. For `ARRAY(SELECT ...)`, it is that of the elements.
    pub fn type_id(mut self) -> Option<u32> {
        while self.tag() == "SUBLINK" {
            self = self
                .child(&["subselect"])?
                .child(&["targetList"])?
                .child(&["expr"])?;
        }
        self.any_value(TYPES)?.parse().ok()
    }

    pub fn is_cast(self) -> bool {
        matches!(self.any_value(FORMS), Some("1" | "2"))
    }

    pub fn is_implicit_cast(self) -> bool {
        self.any_value(FORMS) == Some("2")
    }

    /// What a cast applies to, as it was written.
    pub fn operand(mut self) -> Option<Self> {
        loop {
            self = self.child(&["arg", "args"])?;
            if !self.is_implicit_cast() {
                return Some(self);
            }
        }
    }
}
