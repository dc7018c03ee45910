//! The `census` command: how many positions have each Grundy value, depth, number of pieces or layer.

use std::path::PathBuf;

use clap::Args;
use zeckon::{CensusBy, CensusClass, CensusQuery, Request, Result};

use crate::cli::args::game::GameArgs;
use crate::cli::args::resources::{SearchArgs, TimeLimitArgs};
use crate::cli::args::start::StartArgs;
use crate::cli::context::Context;
use crate::cli::errors::refusal;
use crate::cli::output::OutputArgs;
use crate::cli::output::schema::Schema;
use crate::cli::plot::census;
use crate::cli::plot::page::{AxisScale, Titles};
use crate::cli::plot::picture::{PLOT_EACH_HELP, Picture, TitleArgs};
use crate::cli::series::write_series;
use crate::cli::text::{TextColumn, TextTable};
use crate::cli::words::{LAYER_IN_WORDS, title};

/// Count the positions, and the losing ones, by Grundy value, depth, pieces or layer
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon census 100 --by grundy
  zeckon census 60 --by depth --plot depth.png
  zeckon census 20..60:20 --by pieces --teams AAB --format csv")]
pub struct CensusCommand {
    /// One n, several, or a range, as for solve
    #[arg(allow_negative_numbers = true)]
    n: Vec<String>,

    /// grundy; depth, the moves to the end when the winner hurries and the loser stalls; pieces; or layer, how far the
    /// total weight of the pieces, which every move lowers, has fallen since the start
    #[arg(long, value_name = "QUANTITY", default_value = "grundy")]
    by: CensusBy,

    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    output: OutputArgs,

    #[arg(long, value_name = "FILE", help = PLOT_EACH_HELP, help_heading = "Output")]
    plot: Option<PathBuf>,

    /// Draw on a logarithmic scale, which shows the rare values
    #[arg(long, help_heading = "Output")]
    log: bool,

    #[command(flatten)]
    title: TitleArgs,
    #[command(flatten)]
    limit: TimeLimitArgs,
}

impl CensusCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let mut series = self.start.series(&self.n, &self.game.game()?, &self.game.seating()?)?;
        series.request.engine = self.search.engine;
        let picture = match self.title.picture_path(self.plot.as_deref(), &self.output)? {
            Some(path) => Some(Picture::for_each_start(context, &series, path)?),
            None if self.log => return refusal("--log is the scale of a picture; add --plot FILE"),
            None => None,
        };
        let query = CensusQuery::new(self.by);
        let schema =
            Schema::of(&query, &series.request).showing(&["n", "by", "value", "positions", "losing_positions"]);
        let output = self.output.check(schema.with_picture())?;
        let solver = self.search.solver(context)?;
        let run = solver.series(&series, query)?;
        self.limit.begin(context);
        let mut sink = output.open(context)?;

        let mut table = None;
        let outcome = write_series(
            context,
            &run,
            &mut sink,
            |request, classes, record| {
                if record["value"] == classes[0].value {
                    table = Some(self.table(request, if table.is_some() { "\n" } else { "" }));
                }
                table.as_mut().map_or(String::new(), |table| table.row_of(record))
            },
            |request, classes| {
                picture.as_ref().map_or(Ok(()), |picture| self.draw(context, picture, request, &classes))
            },
        );
        sink.close(outcome)
    }

    fn quantity(&self) -> &'static str {
        match self.by {
            CensusBy::Grundy => "Grundy value",
            CensusBy::Depth => "moves to the end under best play",
            CensusBy::Pieces => "number of pieces",
            CensusBy::Layer => "layer",
            _ => "value",
        }
    }

    /// The table of one request, after a `gap`.
    fn table(&self, request: &Request, gap: &str) -> TextTable {
        let mut caption = format!("{gap}{}: positions by {}", title(request), self.quantity());
        if self.by == CensusBy::Layer {
            caption += &format!("\n{LAYER_IN_WORDS}");
        }
        let columns = vec![
            TextColumn::wide("value", 6),
            TextColumn::wide("positions", 13),
            TextColumn::narrow("losing_positions"),
        ];
        TextTable::new(caption, columns)
    }

    fn draw(&self, context: &Context, picture: &Picture, request: &Request, classes: &[CensusClass]) -> Result<()> {
        let titles = Titles { title: title(request), subtitle: format!("Positions by {}", self.quantity()) };
        let scale = if self.log { AxisScale::Logarithmic } else { AxisScale::Linear };
        let drawn = census::draw(classes, self.quantity(), self.title.shown(&titles), scale);
        picture.of_total(request.start.total()).save(context, drawn)
    }
}
