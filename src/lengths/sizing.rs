//! The memory that a method needs.

use super::legacy::bands::PassSize;
use super::legacy::{moments, slots, width};
use super::options::Method;
use crate::error::Result;
use crate::game::Rules;
use crate::gpu::Gpu;
use crate::layers::Extent;
use crate::run::Need;

/// The least that a complete game runs in.
pub fn need(rules: &Rules, seats: usize, method: Method, on_gpu: bool) -> Result<Need> {
    let extent = Extent::of(rules, on_gpu && method == Method::Moments)?;
    let nodes = (extent.window + extent.layer) * width(rules) as f64;
    let survey = nodes * moments::node_bytes(seats) as f64;
    let size = PassSize::guess(rules, &extent);
    Ok(match method {
        Method::Moments => Need { host: survey, kernel: extent.kernel_bytes },
        Method::Exact => Need { host: size.fixed + survey, kernel: size.channel(1) },
        Method::Float => Need { host: size.fixed + survey, kernel: size.channel(2) },
    })
}

/// Refuses a complete game whose window takes more buffers than `gpu` binds at once.
pub fn check_bindings(gpu: &Gpu, rules: &Rules, method: Method) -> Result<()> {
    if rules.complete && method != Method::Moments {
        let words = if method == Method::Float { 2 } else { 1 };
        slots(gpu, words, PassSize::guess(rules, &Extent::of(rules, false)?))?;
    }
    Ok(())
}
