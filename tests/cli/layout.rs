//! The shape of `src/`: its imports go one way.
//!
//! A file *imports* another if it names an item that the other defines, by whatever re-exports. `mod` and `pub use`
//! lines import nothing, and tests are left out. The source is read as tokens, so paths within macros count too.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Each folder, and those directly beneath it. It may import them, and all that they may. Each engine counts as a
/// folder.
const BENEATH: &[(&str, &[&str])] = &[
    ("cli", &["solver"]),
    ("solver", &["analysis", "proof"]),
    ("proof", &["game"]),
    ("analysis", &["table"]),
    ("table", &["graph", "lengths", "sweep", "ordered", "simulate", "reference"]),
    ("graph", &["layers"]),
    ("lengths", &["layers", "sweep"]),
    ("layers", &["game", "gpu", "store", "cluster", "prefetch"]),
    ("sweep", &["game", "gpu", "store", "cluster", "prefetch"]),
    ("simulate", &["game", "gpu", "store", "cluster"]),
    ("ordered", &["game"]),
    ("reference", &["game"]),
    ("game", &["run"]),
    ("gpu", &["run"]),
    ("store", &["run"]),
    ("cluster", &["run"]),
    ("run", &["device"]),
    ("device", &["error"]),
    ("error", &["text"]),
];

/// The segments of a path, such as `crate`, `game`, `Rules`. A module goes by those after `crate`.
type Segments = Vec<String>;

/// Where each name leads in one step.
type Arrows<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// What one file says.
#[derive(Default)]
struct Module {
    file: String,
    /// What each name that a `use` brings in stands for. Under `*` is a module whose every name it brings in.
    aliases: BTreeMap<String, Segments>,
    /// The paths that it names.
    mentions: Vec<Segments>,
}

impl Module {
    fn read(file: &Path) -> Self {
        let mut module = Self { file: file.display().to_string(), ..Self::default() };
        module.scan(fs::read_to_string(file).unwrap().parse().unwrap());
        module
    }

    /// Takes note of all in `stream`.
    fn scan(&mut self, stream: TokenStream) {
        let tokens = Vec::from_iter(stream);
        let words: Vec<String> = tokens.iter().map(word).collect();
        let mut at = 0;
        while at < tokens.len() {
            let ahead: Vec<&str> = words[at..].iter().take(3).map(String::as_str).collect();
            let item_len = || words[at..].iter().position(|word| word == ";" || word == "{}").map_or(1, |end| end + 1);
            at += match ahead[..] {
                ["#", "[cfg(test)]", ..] => item_len(),
                ["use", next, ..] if next != "<" => {
                    let paths = self.use_tree(&tokens[at + 1..at + item_len()], &[]);
                    let is_reexport = words[at.saturating_sub(2)..at].iter().any(|word| word == "pub");
                    if !is_reexport {
                        self.mentions.extend(paths);
                    }
                    item_len()
                }
                // A module within a file counts as that file.
                ["mod", name, "{}"] => {
                    self.aliases.insert(name.to_owned(), vec!["self".to_owned()]);
                    2
                }
                _ => match &tokens[at] {
                    TokenTree::Group(group) => {
                        self.scan(group.stream());
                        1
                    }
                    TokenTree::Ident(_) => self.path(&words[at..]),
                    _ => 1,
                },
            };
        }
    }

    /// Takes note of the path that `words` start with, and returns how many of them it has.
    fn path(&mut self, words: &[String]) -> usize {
        let mut path = vec![words[0].clone()];
        for link in words[1..].chunks_exact(3).take_while(|link| link[..2] == [":", ":"] && link[2] != "<") {
            path.push(link[2].clone());
        }
        let len = 3 * path.len() - 2;
        // One word in lower case may be a variable that is named like a module.
        if path.len() > 1 || path[0].starts_with(char::is_uppercase) {
            self.mentions.push(path);
        }
        len
    }

    /// Takes note of the names that one tree of a `use` brings in after `prefix`, and returns their paths.
    fn use_tree(&mut self, tokens: &[TokenTree], prefix: &[String]) -> Vec<Segments> {
        let mut path = prefix.to_vec();
        let mut renamed = None;
        for (at, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(branches) => {
                    let branches = Vec::from_iter(branches.stream());
                    let trees = branches.split(|token| word(token) == ",").filter(|tree| !tree.is_empty());
                    return trees.flat_map(|tree| self.use_tree(tree, &path)).collect();
                }
                TokenTree::Ident(name) if name == "as" => {
                    renamed = Some(word(&tokens[at + 1]));
                    break;
                }
                TokenTree::Ident(name) if name != "self" || path.is_empty() => path.push(name.to_string()),
                TokenTree::Punct(star) if star.as_char() == '*' => renamed = Some("*".to_owned()),
                _ => {}
            }
        }
        self.aliases.insert(renamed.unwrap_or(path[path.len() - 1].clone()), path.clone());
        vec![path]
    }
}

/// A token as text, without spaces and without what is in braces.
fn word(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => "{}".to_owned(),
        _ => token.to_string().replace(' ', ""),
    }
}

/// The modules of the library and the program, by their paths.
struct Tree(BTreeMap<Segments, Module>);

impl Tree {
    fn read() -> Self {
        let mut tree = Self(BTreeMap::new());
        tree.add(Path::new("src"), &[]);
        assert!(tree.0.len() > 50, "the source was not found");
        tree
    }

    fn add(&mut self, folder: &Path, parent: &[String]) {
        for entry in fs::read_dir(folder).unwrap() {
            let file = entry.unwrap().path();
            let stem = file.file_stem().unwrap().to_str().unwrap();
            let path = match stem {
                "tests" | "testing" | "main" => continue,
                "mod" | "lib" => parent.to_vec(),
                _ => [parent, &[stem.to_owned()]].concat(),
            };
            if file.is_dir() {
                self.add(&file, &path);
            } else if file.extension().is_some_and(|extension| extension == "rs") {
                self.0.insert(path, Module::read(&file));
            }
        }
    }

    /// The module that defines what `path` names within `module`. What other crates define counts as its own.
    fn home(&self, module: &[String], path: &[String]) -> Segments {
        let Some((first, rest)) = path.split_first() else { return module.to_vec() };
        let child = [module, &path[..1]].concat();
        let is_child = self.0.contains_key(&child);
        match (first.as_str(), self.0[module].aliases.get(first)) {
            ("crate" | "zeckon", _) => self.home(&[], rest),
            ("super", _) => self.home(&module[..module.len().saturating_sub(1)], rest),
            ("self", _) => self.home(module, rest),
            // A function may be named like a module, but only a module has more after it.
            _ if is_child && !rest.is_empty() => self.home(&child, rest),
            (_, Some(alias)) if alias[0] != *first => self.home(module, &[alias, rest].concat()),
            _ if is_child => child,
            _ if let Some(all) = self.0[module].aliases.get("*")
                && self.0.contains_key(&[module, all].concat()) =>
            {
                self.home(module, &[all, path].concat())
            }
            _ => module.to_vec(),
        }
    }

    /// The other files that each file imports.
    fn imports(&self) -> Arrows<'_> {
        let mut imports = Arrows::new();
        for (path, module) in &self.0 {
            let homes = module.mentions.iter().map(|mention| self.home(path, mention));
            let files = homes.filter(|home| home != path).map(|home| self.0[&home].file.as_str());
            imports.insert(&module.file, files.collect());
        }
        imports
    }
}

/// All that one or more `arrows` lead to from `start`.
fn reachable<'a>(arrows: &Arrows<'a>, start: &'a str) -> BTreeSet<&'a str> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(from) = pending.pop() {
        for &to in arrows.get(from).into_iter().flatten() {
            if reached.insert(to) {
                pending.push(to);
            }
        }
    }
    reached
}

/// The name of the folder or file directly under `src/` or `src/engines/` that holds `file`.
fn folder(file: &str) -> &str {
    file.split(['/', '\\', '.']).skip(1).find(|&name| name != "engines").unwrap()
}

#[test]
fn no_imports_make_a_cycle() {
    let tree = Tree::read();
    let imports = tree.imports();
    let reach: Arrows = imports.keys().map(|&file| (file, reachable(&imports, file))).collect();
    let mut faults = String::new();
    for (file, imported) in &imports {
        let leading_back = Vec::from_iter(imported.iter().copied().filter(|other| reach[other].contains(file)));
        if !leading_back.is_empty() {
            faults += &format!("{file} imports {}\n", leading_back.join(", "));
        }
    }
    assert!(faults.is_empty(), "these imports lie on cycles:\n{faults}");
}

#[test]
fn each_folder_imports_only_those_beneath_it() {
    let beneath: Arrows = BENEATH.iter().map(|&(upper, lower)| (upper, lower.iter().copied().collect())).collect();
    let tree = Tree::read();
    let mut faults = String::new();
    for (file, imported) in tree.imports() {
        let own = folder(file);
        let allowed = reachable(&beneath, own);
        for other in imported {
            // The root is above every folder, and only passes names on.
            if own != "lib" && folder(other) != own && !allowed.contains(folder(other)) {
                faults += &format!("{file} imports {other}\n");
            }
        }
    }
    assert!(faults.is_empty(), "these imports do not go down:\n{faults}");
}

#[test]
fn the_checker_of_proofs_shares_only_the_rules_with_their_finder() {
    let tree = Tree::read();
    let imports = tree.imports();
    let checker = imports.keys().find(|file| Path::new(file).ends_with("proof/check.rs")).unwrap();
    let own = Vec::from_iter(reachable(&imports, checker).into_iter().filter(|file| folder(file) == "proof"));
    assert!(matches!(own[..], [file] if file.ends_with("certificate.rs")), "{own:?}");
}
