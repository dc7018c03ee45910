//! From a command's record to those that are written: a row for each object of its list, and only the chosen fields.

use std::borrow::Cow;

use zeckon::records::{Record, fields};

use super::format::Format;
use super::schema::Schema;

pub(super) struct Shaping {
    pub blank: Record,
    /// The list whose objects each get a row.
    spread_list: Option<String>,
    /// None for all.
    columns: Option<Vec<String>>,
    /// Whether every row is to have the same plain cells.
    pub is_flat: bool,
}

impl Shaping {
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
        let row_of = |item: &serde_json::Value| {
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
