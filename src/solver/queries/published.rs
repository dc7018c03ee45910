//! What the papers claim.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::error::Result;
use crate::game::{Game, Seating, Side, Variant};
use crate::solver::Request;

const TALK: &str = "Miller, Sosis and Ye, Fibonacci Conference 2022";
/// The claims about every (c,k) game are taken for these.
const CS: RangeInclusive<u64> = 1..=10;
const KS: RangeInclusive<u64> = 1..=3;
/// No search comes near a larger bound, and a JSON number could not hold it exactly.
const LARGEST_BOUND: u64 = 1 << 53;

/// What is claimed of each n.
#[derive(Clone, Copy, Debug)]
pub enum Property {
    /// This player wins, or nobody can force a win.
    Winner(Option<Side>),
    /// Player 1 wins, for the n that are twice a term: F(i+1) + F(i-2) = 2 F(i).
    TwiceATerm,
    /// The shortest game has n moves, less one for each piece of the decomposition of n.
    ShortestGame,
    /// Every length from the shortest to the longest occurs.
    EveryLength,
    /// Player 1 wins, but for this one n.
    FirstPlayerExceptAt(u64),
    /// Each of two players wins some n up to this one.
    EitherPlayer,
    /// Every game ends at the greedy decomposition.
    EndsAtDecomposition,
    /// Every game ends.
    Ends,
}

/// A published statement about one game and seating.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Claim {
    /// The claim in words.
    #[serde(rename = "claim")]
    pub statement: String,
    /// Where it is made.
    pub source: String,
    /// The game.
    #[serde(skip)]
    pub game: Game,
    /// The seating.
    #[serde(skip)]
    pub seating: Seating,
    /// The least n that it speaks of; `None` if the source, as far as it is known, gives no bound.
    #[serde(rename = "claimed_from")]
    pub from: Option<u64>,
    /// It is checked no further: it speaks of no larger n, or that would take minutes.
    #[serde(skip)]
    pub(super) last_checked: u64,
    #[serde(skip)]
    pub(super) property: Property,
}

impl Claim {
    /// Whether it speaks of every n from some point on, and not only of those of one form.
    pub fn is_of_every_n(&self) -> bool {
        !matches!(self.property, Property::TwiceATerm)
    }

    pub(super) fn request(&self, n: u64) -> Result<Request> {
        Ok(Request { seating: self.seating.clone(), ..Request::new(self.game.clone(), n)? })
    }

    /// A claim about two players in the Fibonacci game.
    fn new(statement: &str, source: &str, from: impl Into<Option<u64>>, property: Property) -> Self {
        Self {
            statement: statement.into(),
            source: source.into(),
            game: Game::fibonacci(),
            seating: Seating::default(),
            from: from.into(),
            last_checked: u64::MAX,
            property,
        }
    }

    fn of_game(self, game: Game) -> Self {
        Self { game, ..self }
    }

    fn of_players(&self, players: u64) -> Result<Self> {
        Ok(Self { seating: Seating::players(players as usize)?, ..self.clone() })
    }
}

/// The n from which the general theorems fix the winner, where they cover this game and seating.
pub fn published_bound(game: &Game, seating: &Seating) -> Option<u64> {
    if game.variant() != Variant::Standard || game.is_misere() {
        return None;
    }
    let (c, _) = game.parameters()?;
    if seating.is_two_players() {
        return (c + 1).checked_pow(3)?.checked_add(c + 1).filter(|&bound| bound <= LARGEST_BOUND);
    }
    let all_play_alone = seating.sides().len() == seating.len();
    (all_play_alone && seating.len() as u64 >= c + 2).then(|| 3 * c * c + 6 * c + 3)
}

/// Every claim; of those about all (c,k) games, the ones with c = 1 or with a bound within `up_to`.
pub fn claims(up_to: u64) -> Result<Vec<Claim>> {
    let mut claims = of_fibonacci_and_tribonacci()?;
    for claim in of_every_nacci_game()? {
        let has_c_of_one = claim.game.parameters().is_some_and(|(c, _)| c == 1);
        if has_c_of_one || claim.from.is_some_and(|from| from <= up_to) {
            claims.push(claim);
        }
    }
    let of_two_players =
        claims.iter().filter(|claim| claim.statement.starts_with("(c,k)") && claim.seating.is_two_players());
    let ends = Claim::new("(c,k): every game ends", TALK, 1, Property::Ends);
    claims.extend(Vec::from_iter(of_two_players.map(|claim| ends.clone().of_game(claim.game.clone()))));
    claims.extend(of_lengths_and_variants());
    claims.extend(of_other_games()?);
    Ok(claims)
}

fn of_fibonacci_and_tribonacci() -> Result<Vec<Claim>> {
    let second_player = Property::Winner(Some(Side::B));
    let nobody = Property::Winner(None);
    let mut claims = vec![Claim::new("Fibonacci: player 2 wins for n > 2", "arXiv:1809.04881", 3, second_player)];
    let statement = "Fibonacci: with 3 or more players and n >= 5, nobody has a winning strategy";
    for players in 3..=6 {
        claims.push(Claim::new(statement, "arXiv:2009.03708", 5, nobody).of_players(players)?);
    }
    claims.push(Claim::new("Tribonacci: player 2 wins for n >= 7", TALK, 7, second_player).of_game(Game::tribonacci()));
    let statement = "Tribonacci: with 3 or more players and n >= 7, nobody has a winning strategy";
    for players in 3..=6 {
        claims.push(Claim::new(statement, TALK, 7, nobody).of_game(Game::tribonacci()).of_players(players)?);
    }
    Ok(claims)
}

fn of_every_nacci_game() -> Result<Vec<Claim>> {
    let mut two_players = Vec::new();
    let mut many_players = Vec::new();
    for c in CS {
        for k in KS {
            let game = Game::nacci(c, k)?;
            let statement = "(c,k): for n >= (c+1)^3 + c + 1, player 2 wins if c is odd and player 1 if c is even";
            let winner = if c % 2 == 1 { Side::B } else { Side::A };
            two_players.push(Claim::new(statement, TALK, None, Property::Winner(Some(winner))).of_game(game.clone()));
            let statement = "(c,k): with at least c+2 players and n >= 3c^2 + 6c + 3, nobody has a winning strategy";
            let claim = Claim::new(statement, "arXiv:2211.14973", None, Property::Winner(None)).of_game(game);
            many_players.extend([claim.of_players(c + 2)?, claim.of_players(c + 3)?]);
        }
    }
    let mut claims = [two_players, many_players].concat();
    for claim in &mut claims {
        claim.from = published_bound(&claim.game, &claim.seating);
    }
    Ok(claims)
}

fn of_lengths_and_variants() -> [Claim; 4] {
    let shortest = "Fibonacci: the shortest game has n - Z(n) moves";
    let every_length = "Fibonacci: every length from the shortest to the longest occurs";
    let reversed = "Fibonacci, reversed: player 1 wins for n = F(i+1) + F(i-2)";
    let accelerated = "Fibonacci, accelerated (a conjecture): player 1 wins for n > 9";
    [
        Claim::new(shortest, "arXiv:1809.04881", 1, Property::ShortestGame),
        Claim::new(every_length, "arXiv:2210.11038", 1, Property::EveryLength),
        Claim::new(reversed, "arXiv:2309.12748", 2, Property::TwiceATerm)
            .of_game(Game::fibonacci().with_variant(Variant::Reversed)),
        Claim::new(accelerated, "Fibonacci Quarterly 62 (2024)", 10, Property::Winner(Some(Side::A)))
            .of_game(Game::fibonacci().with_variant(Variant::Accelerated)),
    ]
}

fn of_other_games() -> Result<Vec<Claim>> {
    const NONCONSTANT: &str = "arXiv:2009.12475";
    let either = "Non-constant, by reconstructed rules: either of two players can win";
    let mut claims = vec![Claim::new(either, NONCONSTANT, None, Property::EitherPlayer).of_game(Game::nonconstant())];
    let nobody = "Non-constant, by reconstructed rules: with more than three players, nobody has a winning strategy";
    for players in 4..=6 {
        let claim = Claim::new(nobody, NONCONSTANT, None, Property::Winner(None)).of_game(Game::nonconstant());
        claims.push(claim.of_players(players)?);
    }

    let ordered = "Fibonacci, ordered: player 1 wins for 2 <= n <= 25, except n = 18";
    let ordered = Claim::new(ordered, "arXiv:2508.20222", 2, Property::FirstPlayerExceptAt(18));
    claims.push(Claim { last_checked: 25, ..ordered.of_game(Game::fibonacci().with_variant(Variant::Ordered)) });

    claims.push(Claim::new("Quilt: every game ends", "arXiv:1909.01938", 1, Property::Ends).of_game(Game::quilt()));

    let bergman = "Bergman: every game ends at n in base phi";
    let bergman = Claim::new(bergman, "arXiv:2109.00117", 1, Property::EndsAtDecomposition);
    claims.push(Claim { last_checked: 16, ..bergman.of_game(Game::bergman()) });
    Ok(claims)
}
