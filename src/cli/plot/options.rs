//! The options of pictures.

use std::path::{Path, PathBuf};

use clap::Args;
use zeckon::Result;

use super::axes::AxisScale;
use super::page::Titles;
use crate::cli::errors::refusal;
use crate::cli::output::options::OutputArgs;

/// clap takes `{n}` for a line break, so a code that resets the style, and shows as nothing, stands inside it.
const PLOT_HELP: &str = "Draw the histogram to a .svg, .png or .pdf file. For several n: one for each if the name has \
    {\x1b[0mn}, and else mean/n, variance/n and skewness against n";
/// For a command that draws one picture for each n.
pub const PLOT_EACH_HELP: &str = "Draw it to a .svg, .png or .pdf file; with several n, the name needs {\x1b[0mn}";

/// For every command that has a `--plot`.
#[derive(Args, Clone, Copy)]
pub struct TitleArgs {
    /// Leave out the picture's title, as for a paper that gives it a caption
    #[arg(long, help_heading = "Output")]
    no_title: bool,
}

impl TitleArgs {
    /// The picture that `--plot` names, or that `-o` does.
    pub fn picture_path<'a>(self, plot: Option<&'a Path>, output: &'a OutputArgs) -> Result<Option<&'a Path>> {
        match (plot, output.picture()) {
            (Some(_), Some(_)) => refusal("--plot and -o both name a picture; leave out either"),
            (None, None) if self.no_title => refusal("--no-title is for a picture; add --plot FILE"),
            (plot, named_by_output) => Ok(plot.or(named_by_output)),
        }
    }

    pub fn shown(self, titles: &Titles) -> Option<&Titles> {
        if self.no_title { None } else { Some(titles) }
    }
}

/// For the commands that draw lengths.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct PlotArgs {
    #[arg(long, value_name = "FILE", help = PLOT_HELP)]
    plot: Option<PathBuf>,

    /// Draw the histograms of all n on one standardised axis, under one Gaussian
    #[arg(long)]
    pub overlay: bool,

    /// Draw on logarithmic scales, which show the tails of a histogram, or the power of a growth
    #[arg(long)]
    log: bool,

    #[command(flatten)]
    pub title: TitleArgs,
}

impl PlotArgs {
    /// The picture that is asked for, if any is.
    pub fn path<'a>(&'a self, output: &'a OutputArgs) -> Result<Option<&'a Path>> {
        let path = self.title.picture_path(self.plot.as_deref(), output)?;
        if path.is_none() && (self.overlay || self.log) {
            return refusal("--overlay and --log are for a picture; add --plot FILE");
        }
        Ok(path)
    }

    pub fn scale(&self) -> AxisScale {
        if self.log { AxisScale::Logarithmic } else { AxisScale::Linear }
    }
}
