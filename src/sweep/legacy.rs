//! The shapes in which `api` calls the sweep.

pub use super::checkpoint::SweepSlot as Slot;
pub use super::job::SweepJob as Job;
pub use super::sizing::footprint::Footprint;
use super::sizing::ladder::Ladder;
use super::sizing::outline::Outline;
use super::{Effort, GeometryCache, Order, SweepSizing};
use crate::error::Result;
use crate::game::{Contest, Rules};

pub struct Choice {
    pub order: Order,
    pub is_slow: bool,
}

#[derive(Clone, Copy)]
pub struct Sizing<'a> {
    pub rules: &'a Rules,
    pub contest: &'a Contest,
    pub ranks: usize,
    pub threads: usize,
}

impl Sizing<'_> {
    fn ladder(&self) -> Ladder<'_> {
        Ladder { rules: self.rules, planes: self.contest.period, ranks: self.ranks }
    }

    fn outline(&self, order: Order) -> Outline {
        Outline::new(self.rules, self.contest.period, order)
    }

    pub fn stored_bytes(&self, order: Order) -> f64 {
        4.0 * self.outline(order).words
    }

    pub fn is_quick_to_schedule(&self, _: Order) -> bool {
        true
    }

    pub fn footprint(&self, order: Order, geometries: &GeometryCache, top: u64) -> Result<Footprint> {
        let Self { rules, contest, ranks, threads } = *self;
        let sizing = SweepSizing { rules, contest, ranks, threads, geometries, top, gpu: None, saves_table: false };
        let footprint = sizing.footprint(&self.outline(order))?;
        Ok(Footprint { window: footprint.window + footprint.reserve, ..footprint })
    }

    pub fn scheduled(&self, order: Order, geometries: &GeometryCache, top: u64) -> Result<Footprint> {
        self.footprint(order, geometries, top)
    }

    pub fn cpu_order(&self) -> Order {
        self.ladder().usual_on_cpu().order
    }

    pub fn smaller_cpu_orders(&self) -> Vec<Choice> {
        let rungs = self.ladder().smaller_on_cpu(&self.ladder().usual_on_cpu());
        rungs.iter().map(|rung| Choice { order: rung.outline.order, is_slow: rung.is_slow }).collect()
    }

    pub fn gpu_orders(&self) -> Vec<Order> {
        let usual = self.ladder().usual_on_gpu();
        let smaller = self.ladder().smaller_on_gpu(&usual);
        [usual.order].into_iter().chain(smaller.iter().map(|rung| rung.outline.order)).collect()
    }

    pub fn thread_seconds(&self, order: Order) -> f64 {
        self.outline(order).thread_seconds()
    }

    pub fn effort(&self, order: Order) -> Effort {
        self.outline(order).effort()
    }
}
