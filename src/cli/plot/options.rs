//! The options of pictures.

use std::path::PathBuf;

use clap::Args;

use super::axes::AxisScale;
use super::page::Titles;

/// clap takes `{n}` for a line break, so a code that resets the style, and shows as nothing, stands inside it.
const PLOT_HELP: &str = "Draw the histogram to a .svg, .png or .pdf file. For several n: one for each if the name has \
    {\x1b[0mn}, and else mean/n, variance/n and skewness against n";

/// For every command that has a `--plot`.
#[derive(Args, Clone, Copy)]
pub struct TitleArgs {
    /// Leave out the picture's title, as for a paper that gives it a caption
    #[arg(long, requires = "plot", help_heading = "Output")]
    no_title: bool,
}

impl TitleArgs {
    pub fn shown(self, titles: &Titles) -> Option<&Titles> {
        if self.no_title { None } else { Some(titles) }
    }
}

/// For the commands that draw lengths.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct PlotArgs {
    #[arg(long, value_name = "FILE", help = PLOT_HELP)]
    pub plot: Option<PathBuf>,

    /// Draw the histograms of all n on one standardised axis, under one Gaussian
    #[arg(long, requires = "plot")]
    pub overlay: bool,

    /// Draw on logarithmic scales, which show the tails of a histogram, or the power of a growth
    #[arg(long, requires = "plot")]
    log: bool,

    #[command(flatten)]
    pub title: TitleArgs,
}

impl PlotArgs {
    pub fn scale(&self) -> AxisScale {
        if self.log { AxisScale::Logarithmic } else { AxisScale::Linear }
    }
}
