//! How values are written as fields of records, for serde's attribute `with`.

use serde_with::formats::{CommaSeparator, Separator};
use serde_with::{As, DisplayFromStr, StringWithSeparator};

/// A value as it prints. Counts are written so, since a JSON number cannot hold them all.
pub type Text = As<DisplayFromStr>;
pub type OptionalText = As<Option<DisplayFromStr>>;
/// A list as a setting is typed: `a,b`.
pub type Names<T> = As<StringWithSeparator<CommaSeparator, T>>;
/// A list as one cell of a table: `a, b`.
pub type OptionalList<T> = As<Option<StringWithSeparator<CommaAndSpace, T>>>;

pub struct CommaAndSpace;

impl Separator for CommaAndSpace {
    fn separator() -> &'static str {
        ", "
    }
}

pub mod null_if_empty {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(list: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
        (!list.is_empty()).then_some(list).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
        Option::deserialize(deserializer).map(Option::unwrap_or_default)
    }
}
