//! The records of the lengths of games.

use serde_json::{Value, json};

use super::common::{Record, answer, extended};
use crate::api::{Bin, Distribution, Request, Simulation};
use crate::device::Device;
use crate::lengths::{Measure, Method};

/// That of `lengths`.
pub fn lengths(request: &Request, measure: Measure, method: Method, found: &Distribution) -> Record {
    let fields = json!({
        "measure": measure.to_string(),
        "method": method.to_string(),
        "shortest": found.shortest,
        "longest": found.longest,
    });
    let mut record = answer(request, fields);
    if let Some(games) = &found.games {
        record.insert("games".into(), json!(games));
    }
    if let Some(error) = found.relative_error {
        record.insert("relative_error".into(), json!(error));
    }
    if method != Method::Count {
        record = extended(record, moment_fields(found));
    }
    with_last_fields(record, request, found)
}

/// That of `simulate`.
pub fn simulation(request: &Request, simulation: &Simulation, found: &Distribution) -> Record {
    let fields = json!({
        "strategy": simulation.strategy_names(),
        "samples": simulation.samples,
        "seed": simulation.seed.to_string(),
        "sample_min": found.shortest,
        "sample_max": found.longest,
        "mean_error": standard_error(found.variance, simulation.samples),
    });
    let record = extended(answer(request, fields), moment_fields(found));
    with_last_fields(record, request, found)
}

/// Of the mean. The `variance` is the sample's own, so Bessel's correction makes the divisor one less.
fn standard_error(variance: f64, samples: u64) -> Option<f64> {
    if samples > 1 { Some((variance / (samples - 1) as f64).sqrt()) } else { None }
}

fn moment_fields(found: &Distribution) -> Value {
    json!({
        "mean": found.mean,
        "variance": found.variance,
        "skewness": found.skewness,
        "excess_kurtosis": found.excess_kurtosis,
        "win_probability": if found.win_probability.is_empty() { None } else { Some(&found.win_probability) },
    })
}

/// Adds how it was found, and the histogram if there is one.
fn with_last_fields(record: Record, request: &Request, found: &Distribution) -> Record {
    let fields = json!({
        "version": found.version,
        "device": found.device.to_string(),
        "seconds": found.seconds,
        "counted": request.counted.to_string(),
        "devices": found.devices.as_deref().map(Device::list),
    });
    let mut record = extended(record, fields);
    if !found.histogram.is_empty() {
        record.insert("kolmogorov".into(), json!(found.kolmogorov()));
        record.insert("histogram".into(), found.histogram.iter().map(bin_fields).collect());
    }
    record
}

fn bin_fields(bin: &Bin) -> Value {
    let mut fields = json!({
        "length": bin.length,
        "probability": bin.probability,
        "log10_probability": bin.log10_probability,
    });
    if let Some(count) = &bin.count {
        fields["count"] = json!(count);
    }
    fields
}
