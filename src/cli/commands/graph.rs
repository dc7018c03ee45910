//! The `graph` command: the edges of a game or of a winning strategy, as records, DOT or a picture; or its layers.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::Serialize;
use zeckon::records::{self, Record};
use zeckon::{Edge, LayerSize, Move, Position, Request, Result, Series, Solver, Table, Vertex};

use crate::cli::args::SolvedGameArgs;
use crate::cli::output::{Format, OutputArgs, Schema, Sink};
use crate::cli::plot::game_graph::{self, Fork, MAX_DRAWN};
use crate::cli::plot::{Drawn, Picture, TitleArgs, Titles};
use crate::cli::text::{TextColumn, TextTable};
use crate::cli::words::{LAYER_IN_WORDS, title};
use crate::cli::{Context, refusal};

/// A strategy is far smaller than its game, but that of a game with more positions than this is never drawn.
const MAX_GAME_OF_DRAWN_STRATEGY: f64 = 1e6;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum GraphPart {
    /// Every move, with the positions at its ends
    Edges,
    /// The number of positions and moves in each layer
    Layers,
}

/// Export the game graph as DOT, records or a picture, or list the size of each layer
#[derive(Args)]
#[command(
    after_help = "Each term has a weight such that every move lowers the total, and the layer of a position is how \
far that has fallen since the start.

Examples:
  zeckon graph 9 --plot game.svg
  zeckon graph 14 --winning-only --plot strategy.png
  zeckon graph 30 -o game.dot
  zeckon graph 60 --what layers --format csv"
)]
pub struct GraphCommand {
    /// What to list
    #[arg(long, default_value = "edges")]
    what: GraphPart,

    /// Keep one winning move where the winner is to move, and every reply: a winning strategy
    #[arg(long)]
    winning_only: bool,

    /// Draw the graph by layers, to a .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    title: TitleArgs,
    #[command(flatten)]
    solved: SolvedGameArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl GraphCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (request, table) = self.solved.source.whole_request(self.solved.n)?;
        let picture = match self.title.picture_path(self.plot.as_deref(), &self.output)? {
            Some(path) => Some(Picture::for_each_start(context, &Series::new(request.clone(), None), path)?),
            None => None,
        };
        match self.what {
            GraphPart::Edges => self.export_edges(context, request, table, picture),
            GraphPart::Layers if self.winning_only || picture.is_some() => {
                refusal("--what layers lists the whole game's layers; leave out --winning-only and --plot")
            }
            GraphPart::Layers if table.is_some() => {
                refusal("--what layers counts by a search, and reads no table; leave out --table, and give N")
            }
            GraphPart::Layers => self.list_layers(context, &request),
        }
    }

    fn list_layers(&self, context: &Context, request: &Request) -> Result<()> {
        let solver = self.solved.source.solver(context)?;
        let schema = Schema::about(request, records::of(request, &LayerSize::default()));
        let mut sink = self.output.check(schema.showing(&["layer", "positions", "moves"]))?.open(context)?;
        let columns =
            vec![TextColumn::wide("layer", 6), TextColumn::wide("positions", 13), TextColumn::wide("moves", 14)];
        let mut table = TextTable::new(format!("{}\n{LAYER_IN_WORDS}", title(request)), columns);
        let outcome = solver.layers(request, |size| {
            let record = records::of(request, &size);
            sink.write(&record, || table.row_of(&record))
        });
        sink.close(outcome)
    }

    fn export_edges(
        &self,
        context: &Context,
        request: Request,
        table: Option<Table>,
        picture: Option<Picture>,
    ) -> Result<()> {
        self.check_edges(&request, picture.is_some())?;
        let solver = self.solved.source.solver(context)?;
        let mut sink = self.output.check(self.schema_of_edges(&request))?.open(context)?;
        let table = table.map_or_else(|| solver.table(&request), Ok)?;
        let export = GraphExport { command: self, solver, table, request };

        if let Some(picture) = picture {
            picture.save_for(context, &export.request, export.draw()?)?;
            if !self.output.asks_for_records() {
                return Ok(());
            }
        }
        let outcome =
            if sink.format() == Format::Dot { export.write_dot(&mut sink) } else { export.write_records(&mut sink) };
        sink.close(outcome)
    }

    /// Refuses what is known to fail before the game is solved.
    fn check_edges(&self, request: &Request, is_drawn: bool) -> Result<()> {
        if !self.winning_only && !request.seating.is_two_players() {
            return refusal(
                "with more than two seats a position has no one value; add --winning-only, or leave out the seating",
            );
        }
        let most_positions = if self.winning_only { MAX_GAME_OF_DRAWN_STRATEGY } else { MAX_DRAWN as f64 };
        if is_drawn && request.approximate_positions()?.is_some_and(|positions| positions > most_positions) {
            return self.too_large_to_draw();
        }
        Ok(())
    }

    fn too_large_to_draw(&self) -> Result<()> {
        let smaller = if self.winning_only { "a smaller n" } else { "--winning-only, a smaller n" };
        refusal(format!(
            "a picture of more than {MAX_DRAWN} positions could not be read; try {smaller}, or -o FILE.dot for Graphviz"
        ))
    }

    fn schema_of_edges(&self, request: &Request) -> Schema {
        let main_fields =
            if self.winning_only { ["seat", "from", "move", "to"] } else { ["from", "move", "to", "winning_move"] };
        let schema = Schema::about(request, records::of(request, &EdgeFields::default()));
        schema.of_edges().with_picture().showing(&main_fields)
    }
}

/// A solved game, whose edges the command asks for.
struct GraphExport<'a> {
    command: &'a GraphCommand,
    solver: Solver,
    table: Table,
    request: Request,
}

impl GraphExport<'_> {
    fn visit(&self, visit: impl FnMut(Vertex, Vec<Edge>) -> Result<()>) -> Result<()> {
        if self.command.winning_only {
            self.solver.strategy_graph(&self.table, self.request.to_move, visit)
        } else {
            self.solver.game_graph(&self.table, self.request.to_move, visit)
        }
    }

    fn draw(&self) -> Result<Drawn> {
        let mut graph = Vec::new();
        self.visit(|vertex, edges| {
            if graph.len() == MAX_DRAWN {
                return self.command.too_large_to_draw();
            }
            graph.push(Fork { vertex, edges });
            Ok(())
        })?;
        let subtitle = if self.command.winning_only {
            "A winning strategy: one move for the winner, and every reply"
        } else {
            "The game graph, by layers"
        };
        let titles = Titles { title: title(&self.request), subtitle: subtitle.into() };
        Ok(game_graph::draw(&graph, self.command.title.shown(&titles)))
    }

    fn write_dot(&self, sink: &mut Sink) -> Result<()> {
        sink.push_text(&format!("digraph game {{\n  label={};\n", dot_string(&title(&self.request))))?;
        // DOT is all the command's own text, so its records need no fields.
        self.visit(|vertex, edges| sink.push(&Record::new(), || dot_statements(&vertex, &edges)))?;
        sink.push_text("}\n")
    }

    fn write_records(&self, sink: &mut Sink) -> Result<()> {
        let mut table = self.text_table();
        self.visit(|vertex, edges| {
            for edge in &edges {
                let record = edge_record(&self.request, &vertex, edge);
                sink.push(&record, || table.row_of(&record))?;
            }
            Ok(())
        })
    }

    fn text_table(&self) -> TextTable {
        // A position has more terms, and longer ones, with each digit of n.
        let position_width = 10 + 6 * self.request.start.total().max(1).ilog10() as usize;
        let mut columns = vec![TextColumn::narrow("layer")];
        if self.command.winning_only {
            columns.push(TextColumn::narrow("seat"));
        }
        columns.extend([
            TextColumn::wide("from", position_width),
            TextColumn::wide("move", 13),
            TextColumn::wide("to", position_width),
            TextColumn::narrow("winning_move"),
        ]);
        TextTable::new(format!("{}\n{LAYER_IN_WORDS}", title(&self.request)), columns)
    }
}

/// The fields of an edge. Only a strategy has a `seat`.
#[derive(Default, Serialize)]
struct EdgeFields<'a> {
    layer: u64,
    seat: Option<usize>,
    from: Option<&'a Position>,
    r#move: Option<&'a Move>,
    to: Option<&'a Position>,
    mover_wins: bool,
    winning_move: bool,
}

fn edge_record(request: &Request, from: &Vertex, edge: &Edge) -> Record {
    let fields = EdgeFields {
        layer: from.layer,
        seat: from.to_move,
        from: Some(&from.position),
        r#move: Some(&edge.played),
        to: Some(&edge.to.position),
        mover_wins: from.mover_wins,
        winning_move: edge.winning,
    };
    records::of(request, &fields)
}

/// A node, and the edges from it.
fn dot_statements(vertex: &Vertex, edges: &[Edge]) -> String {
    let from = dot_id(vertex);
    let shape = if vertex.mover_wins { "shape=ellipse" } else { "shape=box, style=filled" };
    let mut text = format!("  {from} [{shape}];\n");
    for edge in edges {
        let to = dot_id(&edge.to);
        let label = dot_string(&edge.played.to_string());
        let style = if edge.winning { "bold" } else { "dashed" };
        text += &format!("  {from} -> {to} [label={label}, style={style}];\n");
    }
    text
}

fn dot_id(vertex: &Vertex) -> String {
    match vertex.to_move {
        Some(seat) => dot_string(&format!("{}, seat {seat}", vertex.position)),
        None => dot_string(&vertex.position.to_string()),
    }
}

/// Graphviz reads HTML's entities in any string.
fn dot_string(text: &str) -> String {
    format!("\"{}\"", text.replace('&', "&amp;").replace('\\', "\\\\").replace('"', "\\\""))
}
