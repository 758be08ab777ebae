//! Checks that imports point one way: down the layers of `src`, and in no circle within a crate.
//!
//! It reads `use` items and paths, and follows a re-export to the file that defines the name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use syn::visit::{self, Visit};
use syn::{ItemUse, UseTree, Visibility};

/// The top-level modules of `src`. Each may import only from the lines below its own.
const LAYERS: &[&[&str]] = &[
    &["api"],
    &["planner"],
    &["convert"],
    &["lease"],
    &["issue"],
    &["copies", "settled"],
    &["horizon"],
    &["shmem"],
    &["settings"],
    &["pg"],
];

/// Each crate, and how many levels of its modules are told apart. In the core, a folder is one type.
const CRATES: [(&str, usize); 4] = [
    ("src", 9),
    ("crates/cli/src", 9),
    ("crates/registry/src", 9),
    ("crates/core/src", 1),
];

/// The segments of a path. A module's start at its crate's root.
type Name = Vec<String>;
type Graph = BTreeMap<Name, BTreeSet<Name>>;

/// The paths in one file, as they are written.
#[derive(Default)]
struct Module {
    used: Vec<Name>,
    exported: Vec<Name>,
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        let list = match item.vis {
            Visibility::Inherited => &mut self.used,
            _ => &mut self.exported,
        };
        flatten(&item.tree, &[], list);
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            let segments = path.segments.iter().map(|it| it.ident.to_string());
            self.used.push(segments.collect());
        }
        visit::visit_path(self, path);
    }
}

fn flatten(tree: &UseTree, prefix: &[String], paths: &mut Vec<Name>) {
    let with = |last: &syn::Ident| [prefix, &[last.to_string()]].concat();
    match tree {
        UseTree::Path(it) => flatten(&it.tree, &with(&it.ident), paths),
        UseTree::Group(it) => (it.items.iter()).for_each(|tree| flatten(tree, prefix, paths)),
        UseTree::Name(it) => paths.push(with(&it.ident)),
        UseTree::Rename(it) => paths.push(with(&it.ident)),
        UseTree::Glob(_) => paths.push(prefix.to_vec()),
    }
}

fn read(folder: &Path, prefix: &[String], modules: &mut BTreeMap<Name, Module>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().display().to_string();
        let name = match stem.as_str() {
            "lib" | "main" | "mod" => prefix.to_vec(),
            _ => [prefix, &[stem]].concat(),
        };
        if path.is_dir() {
            read(&path, &name, modules);
        } else if path.extension().is_some_and(|it| it == "rs") {
            let file = syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap();
            modules.entry(name).or_default().visit_file(&file);
        }
    }
}

/// The module that defines what `from` calls `path`. That is `from` itself for another crate's name.
fn resolve(modules: &BTreeMap<Name, Module>, from: &Name, path: &[String]) -> Name {
    let Some((first, rest)) = path.split_first() else {
        return from.clone();
    };
    let child = [from, &path[..1]].concat();
    // A macro is exported by its bare name.
    let mut exported = modules[from].exported.iter().filter(|it| it.len() > 1);
    match first.as_str() {
        "crate" => resolve(modules, &Name::new(), rest),
        "super" => resolve(modules, &from[..from.len() - 1].to_vec(), rest),
        _ if modules.contains_key(&child) => resolve(modules, &child, rest),
        _ => match exported.find(|it| it.last() == Some(first)) {
            Some(origin) => resolve(modules, from, origin),
            None => from.clone(),
        },
    }
}

fn graph(root: &str, depth: usize) -> Graph {
    let mut modules = BTreeMap::new();
    read(&harness::source_root().join(root), &[], &mut modules);
    let cut = |name: &Name| name[..name.len().min(depth)].to_vec();
    let mut graph = Graph::new();
    for (name, module) in &modules {
        let targets = (module.used.iter()).map(|path| cut(&resolve(&modules, name, path)));
        let others = targets.filter(|target| *target != cut(name));
        graph.entry(cut(name)).or_default().extend(others);
    }
    graph
}

/// The modules that are left once all that lie on no way round have been taken off.
fn circles(mut graph: Graph) -> Vec<String> {
    loop {
        let before = graph.clone();
        graph.retain(|name, targets| {
            targets.iter().any(|target| before.contains_key(target))
                && before.values().any(|others| others.contains(name))
        });
        if graph.len() == before.len() {
            return graph.keys().map(|name| name.join("::")).collect();
        }
    }
}

fn upward_imports(graph: &Graph) -> Vec<String> {
    let layer = |top: &String| {
        let place = LAYERS.iter().position(|it| it.contains(&top.as_str()));
        place.unwrap_or_else(|| panic!("src/{top} has no place in LAYERS"))
    };
    let mut found = Vec::new();
    for (from, targets) in graph.iter().filter(|(from, _)| !from.is_empty()) {
        for to in targets.iter().filter(|to| to.first() != from.first()) {
            if to.first().is_none_or(|top| layer(top) <= layer(&from[0])) {
                found.push(format!("{} imports {}", from.join("::"), to.join("::")));
            }
        }
    }
    found
}

fn main() -> ExitCode {
    let mut faults = upward_imports(&graph("src", 9));
    for (root, depth) in CRATES {
        let circle = circles(graph(root, depth));
        if !circle.is_empty() {
            faults.push(format!("in {root}, these import each other: {circle:?}"));
        }
    }
    faults.iter().for_each(|fault| eprintln!("{fault}"));
    ExitCode::from(u8::from(!faults.is_empty()))
}
