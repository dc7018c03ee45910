use clap::Args;
use serde_json::json;
use zeckon::internal::claims;
use zeckon::{Engine, Error, Result};

use crate::cli::Context;
use crate::cli::args::{Resources, quantity, request};
use crate::cli::output::{OutputArgs, answer};

/// Check the published claims by search, and find the n from which each really holds
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon theorems
  zeckon theorems --up-to 40 --format csv")]
pub struct Theorems {
    /// Check every n up to this. The (c,k) claims are taken for k <= 3, and each c <= 10 whose bound it reaches
    #[arg(long, value_name = "N", default_value = "100", allow_negative_numbers = true, value_parser = quantity::limit)]
    up_to: u64,

    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    output: OutputArgs,
}

impl Theorems {
    pub fn run(self, context: &Context) -> Result<()> {
        let (solver, mut sink) = (self.resources.solver(context)?, self.output.open(context, &[])?);
        let (mut last, mut refuted) = ("", Vec::new());
        let outcome = claims(self.up_to)?.into_iter().try_for_each(|claim| {
            let (verdict, players) = (claim.check(&solver, self.up_to)?, claim.seating.seats().len());
            let reached = verdict.checked_up_to >= claim.from;
            let counterexample = verdict.counterexample.as_ref().map(|(n, found)| format!("at n = {n}, {found}"));
            refuted.extend(counterexample.iter().map(|found| format!("{} ({found})", claim.statement)));
            let question = request(
                claim.game.clone(),
                claim.game.start(verdict.checked_up_to)?,
                claim.seating.clone(),
                1,
                Engine::Auto,
            );
            let fields = json!({
                "claim": claim.statement,
                "source": claim.source,
                "claimed_from": claim.from,
                "checked_up_to": verdict.checked_up_to,
                "holds": reached.then_some(counterexample.is_none()),
                "holds_from": verdict.holds_from,
                "counterexample": counterexample,
            });
            sink.result(&answer(&question, fields), || {
                let is_new = std::mem::replace(&mut last, claim.statement) != claim.statement;
                let heading = if is_new { format!("{}  [{}]\n", claim.statement, claim.source) } else { String::new() };
                let outcome = match (&counterexample, verdict.holds_from) {
                    (Some(found), _) => format!("FAILS {found}"),
                    (None, Some(from)) if reached => {
                        format!("holds; claimed from n = {}, true from n = {from}", claim.from)
                    }
                    _ => format!("not reached; it is claimed from n = {}", claim.from),
                };
                let range = if claim.is_of_every_n() { "n = 1 to" } else { "each such n up to" };
                format!(
                    "{heading}  (c,k) = ({}), {players} players, {range} {}: {outcome}\n",
                    claim.game, verdict.checked_up_to
                )
            })
        });
        let closed = sink.close(outcome);
        if refuted.is_empty() {
            closed
        } else {
            Err(Error::Mismatch(format!("the search refutes: {}", refuted.join("; "))))
        }
    }
}
