//! Which pictures a series of distributions makes, and what is kept for them until they are drawn.

use std::path::Path;

use zeckon::{Distribution, Observer, Request, Result, Series};

use super::growth::{self, GrowthPoint};
use super::histogram;
use super::overlay::{self, StandardCurve};
use super::page::Titles;
use super::picture::{Picture, PlotArgs};
use crate::cli::context::{Context, is_named_by_n};
use crate::cli::errors::refusal;
use crate::cli::output::OutputArgs;
use crate::cli::words::{counted_unit, describe, title};

/// More curves than this could not be told apart by their colours.
const MOST_CURVES: usize = 1000;

enum PlotKind {
    /// The histogram of the only start. It waits until the records are written.
    Single(Option<Box<Distribution>>),
    /// A histogram for each n, drawn as soon as it is found.
    EachN,
    Overlay(Vec<StandardCurve>),
    Growth(Vec<GrowthPoint>),
}

pub struct PlotSeries<'a> {
    context: &'a Context,
    args: &'a PlotArgs,
    series: &'a Series,
    picture: Picture,
    kind: PlotKind,
}

impl<'a> PlotSeries<'a> {
    /// What this rank is to draw, if anything. Pictures that would be empty, or could not be written, are refused.
    pub fn open(
        context: &'a Context,
        args: &'a PlotArgs,
        output: &OutputArgs,
        series: &'a Series,
        has_histograms: bool,
    ) -> Result<Option<Self>> {
        let Some(path) = args.path(output)? else { return Ok(None) };
        let kind = PlotKind::asked_for(args, path, series)?;
        if !has_histograms {
            kind.check_without_histograms(series)?;
        }
        let picture = Picture::named(path)?;
        if !context.leads() {
            return Ok(None);
        }
        if series.requests()?.next().is_none() {
            return refusal("this shard has no n, so there is nothing to plot; use fewer shards");
        }
        if matches!(kind, PlotKind::EachN) {
            context.files.check_outputs_of(series, path)?;
        }
        Ok(Some(Self { context, args, series, picture, kind }))
    }

    pub fn add(&mut self, request: &Request, found: Distribution, subtitle: &str) -> Result<()> {
        let n = request.start.total();
        match &mut self.kind {
            PlotKind::Single(only) => *only = Some(Box::new(found)),
            PlotKind::EachN => self.save_histogram(request, &found, subtitle)?,
            PlotKind::Overlay(curves) => match StandardCurve::of(n, &found, self.args.scale()) {
                Some(curve) => curves.push(curve),
                None => self.context.console.note(&format!("the overlay leaves out n = {n}, which has one length")),
            },
            PlotKind::Growth(points) => points.push(GrowthPoint::of(n, &found)),
        }
        Ok(())
    }

    /// Draws what has waited for the end of the series. It may refuse, so it comes before the records replace a file.
    pub fn finish(self, subtitle: &str) -> Result<()> {
        let request = &self.series.request;
        let titles = Titles { title: describe(&request.game, &request.seating), subtitle: subtitle.into() };
        let titles = self.args.title.shown(&titles);
        let unit = &counted_unit(&request.counted);
        let drawn = match &self.kind {
            PlotKind::Single(Some(only)) => return self.save_histogram(request, only, subtitle),
            PlotKind::Single(None) | PlotKind::EachN => return Ok(()),
            PlotKind::Overlay(curves) if curves.is_empty() => {
                return refusal("at each n all games have one length, so there is nothing to overlay");
            }
            PlotKind::Overlay(curves) => overlay::draw(curves, unit, titles, self.args.scale()),
            PlotKind::Growth(points) => growth::draw(points, unit, titles, self.args.scale()),
        };
        self.picture.save(self.context, drawn)
    }

    fn save_histogram(&self, request: &Request, found: &Distribution, subtitle: &str) -> Result<()> {
        let titles = Titles { title: title(request), subtitle: subtitle.into() };
        let unit = &counted_unit(&request.counted);
        let drawn = histogram::draw(found, unit, self.args.title.shown(&titles), self.args.scale());
        self.picture.save_for(self.context, request, drawn)
    }
}

impl PlotKind {
    fn asked_for(args: &PlotArgs, path: &Path, series: &Series) -> Result<Self> {
        match (args.overlay, is_named_by_n(path)) {
            (true, true) => {
                refusal("--overlay makes one picture, and {n} in its name one for each n; leave out either")
            }
            (true, false) if series.totals.as_ref().is_some_and(|totals| totals.iter().nth(MOST_CURVES).is_some()) => {
                refusal(format!("--overlay draws at most {MOST_CURVES} n; give a range such as 25..200:25"))
            }
            (true, false) => Ok(Self::Overlay(Vec::new())),
            (false, true) => Ok(Self::EachN),
            (false, false) if series.has_one_start() => Ok(Self::Single(None)),
            (false, false) => Ok(Self::Growth(Vec::new())),
        }
    }

    fn check_without_histograms(&self, series: &Series) -> Result<()> {
        let remedy = match self {
            Self::Growth(_) => return Ok(()),
            Self::Single(_) => {
                return refusal("moments at one n have no histogram to plot; give a range of n, or use --method float");
            }
            Self::EachN | Self::Overlay(_) if series.has_one_start() => "",
            Self::EachN => "leave {n} out of the name, or ",
            Self::Overlay(_) => "leave out --overlay, or ",
        };
        refusal(format!("moments have no histogram to plot; {remedy}use --method float"))
    }
}
