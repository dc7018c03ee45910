//! The `theorems` command: the published claims, each with what a search makes of it.

use clap::Args;
use zeckon::{Claim, Error, Result, Verdict};

use crate::cli::Context;
use crate::cli::args::{ResourceArgs, quantity};
use crate::cli::output::{OutputArgs, Schema};

/// Check the published claims by search, and prove those that the opening decides
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon theorems
  zeckon theorems --up-to 40 --format csv")]
pub struct TheoremsCommand {
    /// Check every n up to this. The (c,k) claims are taken for k <= 3, and each c <= 10 whose bound it reaches
    #[arg(long, value_name = "N", default_value = "100", allow_negative_numbers = true, value_parser = quantity::limit)]
    up_to: u64,

    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl TheoremsCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let solver = self.resources.solver(context)?;
        let main_fields = ["claim", "game", "seats", "claimed_from", "checked_up_to", "holds", "holds_from", "settled"];
        let mut sink = self.output.check(Schema::new(Verdict::blank_record()?).showing(&main_fields))?.open(context)?;
        let mut refuted = Vec::new();
        let mut last_heading = String::new();
        let outcome = solver.check_claims(self.up_to, |claim, verdict| {
            if let Some(found) = &verdict.counterexample {
                refuted.push(format!("{} ({found})", claim.statement));
            }
            sink.write(&verdict.record(claim)?, || {
                // One statement may cover several games, which then stand under one heading.
                let mut text = String::new();
                if last_heading != claim.statement {
                    last_heading = claim.statement.clone();
                    text = format!("{}  [{}]\n", claim.statement, claim.source);
                }
                text + &verdict_line(claim, &verdict)
            })
        });
        let closed = sink.close(outcome);
        // A disagreement outranks any other error.
        if !refuted.is_empty() {
            return Err(Error::Mismatch(format!("the search refutes: {}", refuted.join("; "))));
        }
        closed
    }
}

fn verdict_line(claim: &Claim, verdict: &Verdict) -> String {
    let claimed = claim
        .from
        .map_or("the n from which it is claimed is not known".into(), |from| format!("claimed from n = {from}"));
    let outcome = if let Some(found) = &verdict.counterexample {
        format!("FAILS {found}")
    } else if let Some(from) = verdict.holds_from
        && verdict.holds == Some(true)
    {
        let proof = verdict.proved_from.map_or(String::new(), |from| format!(", and is proved for every n >= {from}"));
        format!("holds from n = {from} to {}{proof}; {claimed}", verdict.checked_up_to)
    } else {
        format!("not reached; {claimed}")
    };
    let players = claim.seating.seats().len();
    let range = if claim.is_of_every_n() { "n = 1 to" } else { "each such n up to" };
    let game = if claim.game.parameters().is_some() { format!("(c,k) = ({}), ", claim.game) } else { String::new() };
    format!("  {game}{players} players, {range} {}: {outcome}\n", verdict.checked_up_to)
}
