//! What a command has to write. It is declared before any search, so that a wrong format or column is refused at once,
//! and so that a CSV without rows still has its header.
//!
//! A [`Projection`] then makes the rows that are written: one for each object of a record's list, with only the chosen
//! fields.

use std::borrow::Cow;

use serde_json::Value;
use zeckon::records::{Record, fields, question};
use zeckon::{Game, Query, Request, Result};

use super::format::Format;
use crate::cli::errors::refusal;

#[derive(Default)]
pub struct Schema {
    /// A record with every field in its place, whatever their values. A list of objects has one.
    blank: Record,
    /// The field that holds a list of objects, if there is one.
    list: Option<String>,
    /// The fields of a table for a paper.
    pub(super) main_fields: Vec<String>,
    /// If there is a record for each n: the fields that a b-file may show.
    pub(super) integers: Option<Vec<String>>,
    pub(super) is_of_edges: bool,
    pub(super) has_picture: bool,
}

/// Leaves only the shape of `value`: the fields of an object, and the length of a list that has items.
fn erase(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(erase),
        Value::Array(items) if !items.is_empty() => items.iter_mut().for_each(erase),
        _ => *value = Value::Null,
    }
}

impl Schema {
    /// The schema of records that have the fields of `blank`.
    pub fn new(mut blank: Record) -> Self {
        blank.values_mut().for_each(erase);
        let list = blank.iter().find(|(_, value)| value[0].is_object()).map(|(name, _)| name.clone());
        Self { blank, list, ..Self::default() }
    }

    /// The same, for records about `request`. A table for a paper shows the parts of the question that are not the
    /// usual.
    pub fn about(request: &Request, blank: Record) -> Self {
        let asked = question(request);
        let usual = question(&Request::from_position(Game::fibonacci(), request.start.clone()));
        let mut schema = Self::new(blank);
        schema.main_fields = asked.keys().filter(|&name| asked[name] != usual[name]).cloned().collect();
        if request.game.start(request.start.total()).ok().as_ref() != Some(&request.start) {
            schema.main_fields.push("start".into());
        }
        schema.blank.extend(asked);
        schema
    }

    /// The schema of the answers to `query`.
    pub fn of(query: &impl Query, request: &Request) -> Self {
        Self::about(request, query.records(request, &query.blank(request)).remove(0))
    }

    /// Adds to the fields of a table for a paper those of `names` that it has.
    pub fn showing(mut self, names: &[impl AsRef<str>]) -> Self {
        for name in names.iter().map(|name| name.as_ref().to_owned()) {
            if self.field_names().contains(&name) && !self.main_fields.contains(&name) {
                self.main_fields.push(name);
            }
        }
        self
    }

    pub fn with_b_file_of(self, integers: &[impl AsRef<str>]) -> Self {
        Self { integers: Some(integers.iter().map(|name| name.as_ref().to_owned()).collect()), ..self }
    }

    /// Says that the records are the edges of a graph, and can be written as DOT.
    pub fn of_edges(self) -> Self {
        Self { is_of_edges: true, ..self }
    }

    pub fn with_picture(self) -> Self {
        Self { has_picture: true, ..self }
    }

    /// The fields of the objects in the list.
    fn item_fields(&self) -> Vec<String> {
        let item = self.list.as_ref().and_then(|list| self.blank[list][0].as_object());
        item.map_or(Vec::new(), |item| item.keys().cloned().collect())
    }

    fn field_names(&self) -> Vec<String> {
        self.blank.keys().cloned().chain(self.item_fields()).collect()
    }

    /// The fields that `--columns` names.
    pub(super) fn columns_named(&self, typed: &[String]) -> Result<Vec<String>> {
        let known = self.field_names();
        let mut columns = Vec::new();
        for text in typed {
            let name = text.trim().to_lowercase().replace([' ', '-'], "_");
            if !known.contains(&name) {
                return refusal(format!("this request has no field '{text}'; its fields are {}", known.join(", ")));
            }
            if columns.contains(&name) {
                return refusal(format!("--columns names {name} twice"));
            }
            columns.push(name);
        }
        Ok(columns)
    }
}

pub(super) struct Projection {
    pub blank: Record,
    /// The list whose objects each get a row.
    spread_list: Option<String>,
    /// None for all.
    columns: Option<Vec<String>>,
    /// Whether every row is to have the same plain cells.
    pub is_flat: bool,
}

impl Projection {
    /// A format that `needs_rows` cannot nest. Any other is flattened only if a column is a field of the list's
    /// objects.
    pub fn new(schema: Schema, mut columns: Option<Vec<String>>, needs_rows: bool) -> Self {
        let item_fields = schema.item_fields();
        let names_an_item = |columns: &Vec<String>| columns.iter().any(|name| item_fields.contains(name));
        let is_flat = needs_rows || columns.as_ref().is_some_and(names_an_item);
        if is_flat
            && let Some(columns) = &mut columns
            && let Some(place) = columns.iter().position(|name| Some(name) == schema.list.as_ref())
        {
            columns.splice(place..=place, item_fields.clone());
        }
        let spreads = is_flat && columns.as_ref().is_none_or(names_an_item);
        let spread_list = if spreads { schema.list } else { None };
        Self { blank: schema.blank, spread_list, columns, is_flat }
    }

    /// Whether in this `format` a command's own text is shown, in place of its records.
    pub fn shows_own_text(&self, format: Format) -> bool {
        matches!(format, Format::Table | Format::Dot) && self.columns.is_none()
    }

    pub fn rows<'r>(&self, whole: &'r Record) -> Vec<Cow<'r, Record>> {
        let Some(list) = &self.spread_list else { return vec![self.picked(Cow::Borrowed(whole))] };
        let mut shared = whole.clone();
        let items = shared.shift_remove(list).unwrap_or_default();
        let row_of = |item: &Value| {
            let mut row = shared.clone();
            row.extend(fields(item));
            self.picked(Cow::Owned(row))
        };
        items.as_array().into_iter().flatten().map(row_of).collect()
    }

    fn picked<'r>(&self, row: Cow<'r, Record>) -> Cow<'r, Record> {
        let Some(columns) = &self.columns else { return row };
        Cow::Owned(columns.iter().map(|name| (name.clone(), row.get(name).cloned().unwrap_or_default())).collect())
    }
}
