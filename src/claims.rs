//! What the papers claim, checked by search, and the n from which it really holds.

use crate::{Error, Game, Measure, Method, Request, Result, Seating, Solver, Variant};

/// What is claimed of each n.
#[derive(Clone, Copy)]
enum Property {
    Winner(Option<u8>),
    /// Player 1 wins, for the n that are twice a term: F(i+1) + F(i-2) = 2 F(i).
    TwiceATerm,
    ShortestGame,
    EveryLength,
}

/// A statement about one game and seating.
pub struct Claim {
    /// In words.
    pub statement: &'static str,
    /// Where it is made.
    pub source: &'static str,
    /// The game.
    pub game: Game,
    /// The seating.
    pub seating: Seating,
    /// The least n that it speaks of.
    pub from: u64,
    property: Property,
}

/// What the search found of a claim.
pub struct Verdict {
    /// The last n checked: the limit asked for, unless memory ended it sooner.
    pub checked_up_to: u64,
    /// The least n that was checked and from which it holds up to there, if it holds there.
    pub holds_from: Option<u64>,
    /// The first n that it speaks of and is wrong about, with what was found.
    pub counterexample: Option<(u64, String)>,
}

const TALK: &str = "Miller, Sosis and Ye, Fibonacci Conference 2022";

/// The n from which the general theorems fix the winner, where they cover this game and seating.
fn published_bound(game: &Game, seating: &Seating) -> Option<u64> {
    let (c, _) = game.parameters().filter(|_| game.variant() == Variant::Standard && !game.is_misere())?;
    match seating.seats().len() {
        2 => (c + 1).checked_pow(3)?.checked_add(c + 1),
        players if players == seating.sides().len() && players as u64 >= c + 2 => Some(3 * c * c + 6 * c + 3),
        _ => None,
    }
}

/// The published claims. Those about every (c,k) are taken for k up to 3 and each c whose bound is within `up_to`.
pub fn claims(up_to: u64) -> Result<Vec<Claim>> {
    let mut claims = Vec::new();
    let mut add = |statement, source, game: &Game, players: u64, from: Option<u64>, property| {
        let seating = Seating::players(players as usize)?;
        let from = from.or(published_bound(game, &seating)
            .filter(|&bound| bound <= up_to || game.parameters().is_some_and(|(c, _)| c == 1)));
        claims.extend(from.map(|from| Claim { statement, source, game: game.clone(), seating, from, property }));
        Ok::<_, Error>(())
    };
    let (fibonacci, tribonacci, nobody) = (&Game::fibonacci(), &Game::tribonacci(), Property::Winner(None));
    add("Fibonacci: player 2 wins for n > 2", "arXiv:1809.04881", fibonacci, 2, Some(3), Property::Winner(Some(2)))?;
    for players in 3..=6 {
        add(
            "Fibonacci: with 3 or more players and n >= 5, nobody has a winning strategy",
            "arXiv:2009.03708",
            fibonacci,
            players,
            Some(5),
            nobody,
        )?;
    }
    add("Tribonacci: player 2 wins for n >= 7", TALK, tribonacci, 2, Some(7), Property::Winner(Some(2)))?;
    for players in 3..=6 {
        add(
            "Tribonacci: with 3 or more players and n >= 7, nobody has a winning strategy",
            TALK,
            tribonacci,
            players,
            Some(7),
            nobody,
        )?;
    }
    let grid = || (1..=10).flat_map(|c| (1..=3).map(move |k| (c, k)));
    for (c, k) in grid() {
        let statement = "(c,k): for n >= (c+1)^3 + c + 1, player 2 wins if c is odd and player 1 if c is even";
        add(statement, TALK, &Game::nacci(c, k)?, 2, None, Property::Winner(Some(1 + c as u8 % 2)))?;
    }
    for ((c, k), more) in grid().flat_map(|pair| [(pair, 2), (pair, 3)]) {
        let statement = "(c,k): with at least c+2 players and n >= 3c^2 + 6c + 3, nobody has a winning strategy";
        add(statement, "arXiv:2211.14973", &Game::nacci(c, k)?, c + more, None, nobody)?;
    }
    add(
        "Fibonacci: the shortest game has n - Z(n) moves",
        "arXiv:1809.04881",
        fibonacci,
        2,
        Some(1),
        Property::ShortestGame,
    )?;
    add(
        "Fibonacci: every length from the shortest to the longest occurs",
        "arXiv:2210.11038",
        fibonacci,
        2,
        Some(1),
        Property::EveryLength,
    )?;
    let [reversed, accelerated] =
        [Variant::Reversed, Variant::Accelerated].map(|variant| fibonacci.clone().with_variant(variant));
    add(
        "Fibonacci, reversed: player 1 wins for n = F(i+1) + F(i-2)",
        "arXiv:2309.12748",
        &reversed,
        2,
        Some(2),
        Property::TwiceATerm,
    )?;
    let statement = "Fibonacci, accelerated (a conjecture): player 1 wins for n > 9";
    add(statement, "Fibonacci Quarterly 62 (2024)", &accelerated, 2, Some(10), Property::Winner(Some(1)))?;
    Ok(claims)
}

impl Claim {
    /// Whether it speaks of every n from some point on, and not only of those of one form.
    pub fn is_of_every_n(&self) -> bool {
        !matches!(self.property, Property::TwiceATerm)
    }

    /// Checks every n of its form from 1 to `up_to`.
    pub fn check(&self, solver: &Solver, up_to: u64) -> Result<Verdict> {
        let terms = self.game.terms(up_to)?;
        let spoken_of = |n: &u64| self.is_of_every_n() || terms.iter().any(|term| 2 * term == *n);
        let template = Request {
            seating: self.seating.clone(),
            stats: matches!(self.property, Property::ShortestGame),
            ..Request::new(self.game.clone(), 1)?
        };
        let mut requests = (1..=up_to)
            .filter(spoken_of)
            .filter_map(|n| Some(Request { start: self.game.start(n).ok()?, ..template.clone() }));
        let (mut last, mut failures) = (0, Vec::new());
        let mut holds_from = None;
        let mut record = |request: &Request, failure: Option<String>| {
            last = request.start.total();
            holds_from = if failure.is_some() { None } else { holds_from.or(Some(last)) };
            failures.extend(failure.map(|found| (last, found)));
        };
        let outcome = match self.property {
            Property::EveryLength => requests.try_for_each(|request| {
                let lengths = solver.lengths(&request, Measure::Games, Method::Float)?;
                let gap = (lengths.shortest..).zip(&lengths.histogram).find(|(length, bin)| bin.length != *length);
                record(&request, gap.map(|(length, _)| format!("no game has {length} moves")));
                Ok(())
            }),
            property => solver.solve_each(requests, |request, solution| {
                let n = request.start.total();
                let failure = match (property, solution.stats) {
                    (Property::ShortestGame, Some(stats)) => {
                        let pieces: u64 = self.game.decomposition(n)?.pieces().iter().map(|(_, count)| count).sum();
                        (stats.shortest != n - pieces)
                            .then(|| format!("the shortest game has {} moves", stats.shortest))
                    }
                    _ => {
                        let claimed = if let Property::Winner(winner) = property { winner } else { Some(1) };
                        (solution.winner != claimed).then(|| {
                            solution
                                .winner
                                .map_or("nobody can force a win".into(), |side| format!("player {side} wins"))
                        })
                    }
                };
                record(request, failure);
                Ok(())
            }),
        };
        let checked_up_to = match outcome {
            Err(Error::TooBig(_)) if last > 0 => last,
            other => other.map(|()| up_to)?,
        };
        Ok(Verdict { checked_up_to, holds_from, counterexample: failures.into_iter().find(|(n, _)| *n >= self.from) })
    }
}

/// Where a game's outcome last changes, as far as it was searched.
pub struct Threshold {
    /// The side that wins at the limit, if any.
    pub winner: Option<u8>,
    /// The largest n with another outcome.
    pub last_exception: Option<u64>,
    /// The n from which a published theorem fixes the outcome.
    pub published_bound: Option<u64>,
    /// Whether the search reached that bound or, without one, the last outcome held over half the range.
    pub is_settled: bool,
}

/// Solves every n from 1 to that of `last`.
pub fn threshold(solver: &Solver, last: &Request) -> Result<Threshold> {
    let (game, up_to) = (&last.game, last.start.total());
    let published_bound = published_bound(game, &last.seating);
    let mut found = Threshold { winner: None, last_exception: None, published_bound, is_settled: false };
    solver.solve_each(
        (1..=up_to).filter_map(|n| Some(Request { start: game.start(n).ok()?, ..last.clone() })),
        |request, solution| {
            if solution.winner != found.winner && request.start.total() > 1 {
                found.last_exception = Some(request.start.total() - 1);
            }
            found.winner = solution.winner;
            Ok(())
        },
    )?;
    found.is_settled = match published_bound {
        Some(bound) => up_to >= bound,
        None => 2 * found.last_exception.unwrap_or(0) <= up_to,
    };
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(change: impl FnOnce(&mut Claim)) -> Verdict {
        let mut claim = claims(30).unwrap().swap_remove(0);
        change(&mut claim);
        claim.check(&Solver::new(Default::default()).unwrap(), 30).unwrap()
    }

    #[test]
    fn a_false_claim_fails_with_its_counterexample() {
        let too_early = verdict(|claim| claim.from = 1);
        assert_eq!((too_early.counterexample, too_early.holds_from), (Some((2, "player 1 wins".into())), Some(3)));
        let wrong_player = verdict(|claim| claim.property = Property::Winner(Some(1)));
        assert_eq!((wrong_player.counterexample, wrong_player.holds_from), (Some((3, "player 2 wins".into())), None));
        let wrong_game = verdict(|claim| (claim.game, claim.property) = (Game::tribonacci(), Property::ShortestGame));
        assert_eq!(wrong_game.counterexample, Some((4, "the shortest game has 2 moves".into())));
        let gaps =
            Game::from_rules("terms = [1, 2, 4]\nmoves = ['2 S[1] -> S[2]', '2 S[2] -> S[3]', '4 S[1] -> S[3]']")
                .unwrap();
        let gaps = verdict(|claim| (claim.game, claim.property) = (gaps, Property::EveryLength));
        assert_eq!(gaps.counterexample, Some((4, "no game has 2 moves".into())));
    }
}
