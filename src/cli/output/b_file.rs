//! Records as a b-file of the OEIS: the lines `n value` of one field.

use zeckon::records::Record;
use zeckon::{Observer, Result};

use super::csv_rows::plain_cell;
use crate::cli::errors::refusal;

pub struct BFile {
    field: String,
    last_n: Option<u64>,
    has_warned: bool,
}

impl BFile {
    pub fn new(field: String) -> Self {
        Self { field, last_n: None, has_warned: false }
    }

    pub fn line(&mut self, record: &Record, observer: &dyn Observer) -> Result<String> {
        let n = record["n"].as_u64().expect("a record that has a b-file has its n");
        let value = &record[&self.field];
        if value.is_null() {
            return refusal(format!("{} is not known at n = {n}, and a b-file has no gaps; use csv", self.field));
        }
        if let Some(last) = self.last_n
            && n != last + 1
            && !self.has_warned
        {
            observer.note(&format!(
                "warning: n = {n} follows n = {last}, and the OEIS takes only a b-file in which n rises by 1"
            ));
            self.has_warned = true;
        }
        self.last_n = Some(n);
        let number = value.as_bool().map_or_else(|| plain_cell(value), |flag| u8::from(flag).to_string());
        Ok(format!("{n} {number}\n"))
    }
}
