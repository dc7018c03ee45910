//! The options of the commands that draw lengths.

use std::path::PathBuf;

use clap::Args;
use zeckon::Result;

use super::axes::AxisScale;
use super::picture::Picture;
use crate::cli::context::Context;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct PlotArgs {
    /// Draw the histogram, or for several n the mean and variance, to a .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,

    /// Draw on logarithmic scales, which show the tails of a histogram, or the power of a growth
    #[arg(long, requires = "plot")]
    log: bool,
}

impl PlotArgs {
    /// The picture that this rank is to draw, if any.
    pub fn picture(&self, context: &Context) -> Result<Option<Picture>> {
        if context.leads() { Picture::if_named(self.plot.as_deref()) } else { Ok(None) }
    }

    pub fn scale(&self) -> AxisScale {
        if self.log { AxisScale::Logarithmic } else { AxisScale::Linear }
    }
}
