//! Censuses, lists, analysts and trials, each against the reference solver.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use proptest::prelude::*;

use super::{seated, solver};
use crate::game::{Rules, Sieve, Sifted};
use crate::gpu::testing;
use crate::reference::Reference;
use crate::run::Run;
use crate::testing::{any_game, complete_request, seating, seeded};
use crate::{
    CensusBy, Condition, Decision, Device, Engine, Entry, Game, Observer, PositionKind, Request, Seating, Selection,
    Simulation, Solver, Strategy as Fixed, Trial,
};

/// All that a list says of one position.
#[derive(Clone, Debug, PartialEq)]
struct Row {
    counts: Vec<u32>,
    layer: u64,
    mover_wins: bool,
    grundy: Option<u64>,
    depth: Option<u64>,
}

impl Row {
    fn of(entry: Entry) -> Self {
        Self {
            counts: entry.counts().to_vec(),
            layer: entry.layer(),
            mover_wins: entry.mover_wins(),
            grundy: entry.grundy(),
            depth: entry.moves_to_end(),
        }
    }

    fn count(&self, number: usize) -> u64 {
        self.counts.get(number - 1).map_or(0, |&count| count.into())
    }

    fn pieces(&self) -> u64 {
        self.counts.iter().copied().map(u64::from).sum()
    }
}

fn rules_of(request: &Request) -> Rules {
    request.question().unwrap().subject.rules
}

/// By the reference, in the order of a table, with every value that the game has.
fn expected_rows(request: &Request) -> Vec<Row> {
    let rules = rules_of(request);
    let reference = Reference::explore(&rules, &Run::unlimited()).unwrap();
    let seat = request.to_move - 1;
    let forces = reference.forces(&request.seating, request.seating.side_of(seat));
    let grundy = reference.grundy();
    let depths = reference.best_play();
    let row = |(at, counts): (usize, &Vec<u32>)| Row {
        counts: counts.clone(),
        layer: rules.level(counts) as u64,
        mover_wins: forces[at][seat],
        grundy: (!rules.misere).then_some(grundy[at].into()),
        depth: request.seating.is_two_players().then_some(depths[at].into()),
    };
    let mut rows: Vec<Row> = reference.positions.iter().enumerate().map(row).collect();
    rows.sort_by(|one, other| one.counts.iter().rev().cmp(other.counts.iter().rev()));
    rows
}

fn listed(solver: &Solver, request: &Request, selection: &Selection) -> Vec<Row> {
    let mut rows = Vec::new();
    let keep = |entry: Entry| {
        rows.push(Row::of(entry));
        Ok(())
    };
    solver.positions(request, selection, keep).unwrap();
    rows
}

fn check_values(solver: &Solver, request: &Request) {
    let rows = expected_rows(request);
    let selection =
        Selection { grundy: rows[0].grundy.is_some(), depth: rows[0].depth.is_some(), ..Default::default() };
    assert_eq!(listed(solver, request, &selection), rows);

    for by in [CensusBy::Grundy, CensusBy::Depth, CensusBy::Pieces, CensusBy::Layer] {
        let value_of = |row: &Row| match by {
            CensusBy::Grundy => row.grundy.filter(|_| request.seating.is_two_players()),
            CensusBy::Depth => row.depth,
            CensusBy::Pieces => Some(row.pieces()),
            CensusBy::Layer => Some(row.layer),
        };
        let census = solver.census(request, by);
        if value_of(&rows[0]).is_none() {
            assert!(census.is_err());
            continue;
        }
        let mut expected: BTreeMap<u64, [u64; 2]> = BTreeMap::new();
        for row in &rows {
            let [positions, losing] = expected.entry(value_of(row).unwrap()).or_default();
            *positions += 1;
            *losing += u64::from(!row.mover_wins);
        }
        let found = census.unwrap().into_iter().map(|class| (class.value, [class.positions, class.losing_positions]));
        assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{by}");
    }
}

/// A condition, to be written as text and evaluated without the library.
#[derive(Clone, Debug)]
struct Drawn {
    left: String,
    modulus: Option<u64>,
    sign: &'static str,
    right: String,
}

impl Drawn {
    fn parsed(&self) -> Condition {
        let modulus = self.modulus.map_or(String::new(), |modulus| format!("%{modulus}"));
        format!("{}{modulus}{}{}", self.left, self.sign, self.right).parse().unwrap()
    }

    fn holds(&self, row: &Row) -> bool {
        let values = |word: &str| match word.strip_prefix('s') {
            None if word == "layer" => vec![row.layer],
            None if word == "pieces" => vec![row.pieces()],
            None => vec![word.parse().unwrap()],
            Some(rest) => match rest.strip_suffix("..") {
                Some(first) => (first.parse().unwrap()..=row.counts.len()).map(|number| row.count(number)).collect(),
                None => vec![row.count(rest.parse().unwrap())],
            },
        };
        let right = values(&self.right)[0];
        let lefts = values(&self.left).into_iter().map(|left| self.modulus.map_or(left, |modulus| left % modulus));
        lefts.map(|left| left.cmp(&right)).all(|order| match self.sign {
            "=" => order.is_eq(),
            "!=" => order.is_ne(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            _ => order.is_ge(),
        })
    }
}

fn any_condition() -> impl Strategy<Value = Drawn> {
    let sign = proptest::sample::select(&["=", "!=", "<", "<=", ">", ">="][..]);
    let right = prop_oneof![3 => "[0-3]", 2 => "[1-6]?[0-9]", 2 => "s[1-5]|layer|pieces"];
    let draws = ("s[1-6]|s[2-7]\\.\\.|layer|pieces", proptest::option::weighted(0.2, 1..5u64), sign, right);
    draws.prop_map(|(left, modulus, sign, right)| Drawn {
        left,
        modulus: modulus.filter(|_| right.parse::<u64>().is_ok()),
        sign,
        right,
    })
}

fn any_kind() -> impl Strategy<Value = Option<PositionKind>> {
    let kinds = &[PositionKind::Losing, PositionKind::Winning, PositionKind::Terminal][..];
    proptest::option::of(proptest::sample::select(kinds))
}

/// Both from a search and from a table, `selection` lists the rows for which `is_wanted` holds.
fn check_list(solver: &Solver, request: &Request, selection: &Selection, is_wanted: impl Fn(&Row) -> bool) {
    let rules = rules_of(request);
    let is_of_the_kind = |row: &Row| match selection.only {
        Some(PositionKind::Losing) => !row.mover_wins,
        Some(PositionKind::Winning) => row.mover_wins,
        Some(PositionKind::Terminal) => rules.turns(&row.counts).is_empty(),
        None => true,
    };
    let rows = expected_rows(request).into_iter().filter(|row| is_wanted(row) && is_of_the_kind(row));
    let expected: Vec<Row> = rows.map(|row| Row { grundy: None, depth: None, ..row }).collect();
    assert_eq!(listed(solver, request, selection), expected);

    let mut from_table = Vec::new();
    let keep = |entry: Entry| {
        from_table.push(Row::of(entry));
        Ok(())
    };
    solver.visit_selection(&solver.table(request).unwrap(), request.to_move, selection, keep).unwrap();
    assert_eq!(from_table, expected);
}

/// The plane of the counts `across` and `up`, from 1, with s4 at `fixed` unless it is one of them.
fn check_slice(solver: &Solver, request: &Request, across: usize, up: usize, fixed: u64) {
    let is_an_axis = |number| number == across || number == up;
    let mut selection = Selection { slice: Some(format!("s{across},s{up}").parse().unwrap()), ..Default::default() };
    if !is_an_axis(4) {
        selection.conditions.push(format!("s4={fixed}").parse().unwrap());
    }
    let rules = rules_of(request);
    check_list(solver, request, &selection, |row| {
        let mut others = (2..=row.counts.len().max(4)).filter(|&number| !is_an_axis(number));
        rules.position(&row.counts).total() == rules.n
            && others.all(|number| row.count(number) == if number == 4 { fixed } else { 0 })
    });
}

fn any_request(positions: u64) -> impl Strategy<Value = Request> {
    let anywhere = any_game(positions).prop_map(|(game, start)| Request::from_position(game, start));
    (prop_oneof![anywhere, complete_request(positions)], seating(), any::<usize>())
        .prop_map(|(request, seating, seat)| Request { to_move: 1 + seat % seating.len(), ..seated(request, seating) })
}

/// A strategy that follows no plan, but always answers the same.
fn erratic(salt: usize, counts: &[u32], options: usize) -> usize {
    counts.iter().fold(salt, |hash, &count| hash.wrapping_mul(31).wrapping_add(count as usize)) % options
}

/// Who wins if the `seats` are erratic, from the values of all positions.
fn winner_against_erratic(request: &Request, seats: &[usize], salt: usize) -> Option<u8> {
    let seating = &request.seating;
    let reference = Reference::explore(&rules_of(request), &Run::unlimited()).unwrap();
    let can_force = |side| {
        let mut wins: Vec<Vec<bool>> = Vec::new();
        for (counts, children) in reference.positions.iter().zip(&reference.children) {
            let with_seat = |seat: usize| {
                let after = |child: &usize| wins[*child][(seat + 1) % seating.len()];
                if children.is_empty() {
                    (seating.side_of((seat + seating.len() - 1) % seating.len()) == side) != request.game.is_misere()
                } else if seats.contains(&(seat + 1)) {
                    after(&children[erratic(salt, counts, children.len())])
                } else if seating.side_of(seat) == side {
                    children.iter().any(after)
                } else {
                    children.iter().all(after)
                }
            };
            wins.push((0..seating.len()).map(with_seat).collect());
        }
        wins[reference.start()][request.to_move - 1]
    };
    seating.sides().into_iter().find(|&side| can_force(side)).map(|side| side.number())
}

/// The refutation is a legal game, in which the erratic `seats` keep to their strategy and their side loses.
fn check_refutation(request: &Request, seats: &[usize], salt: usize, trial: &Trial) {
    let rules = rules_of(request);
    let sides = request.seating.seats();
    let mut counts = rules.start.clone();
    let mut seat = request.to_move - 1;
    for played in trial.refutation.as_ref().unwrap() {
        let mut turns = rules.turns(&counts);
        let index = turns.iter().position(|turn| rules.move_of(turn) == *played).expect("the move is legal");
        assert!(!seats.contains(&(seat + 1)) || index == erratic(salt, &counts, turns.len()));
        counts = turns.swap_remove(index).after;
        seat = (seat + 1) % sides.len();
    }
    assert!(rules.turns(&counts).is_empty());
    let has_moved_last = sides[(seat + sides.len() - 1) % sides.len()] == trial.fixed_side;
    assert_eq!(has_moved_last, rules.misere);
}

fn seats_of(seating: &Seating, side: u8) -> Vec<usize> {
    (1..=seating.len()).filter(|seat| seating.seats()[seat - 1] == side).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_census_and_value_equals_the_reference(request in any_request(2500)) {
        check_values(&solver(Device::Cpu), &request);
    }

    #[test]
    fn a_slice_equals_its_positions_one_by_one(
        request in any_request(4000),
        across in 2..6usize,
        step in 1..4usize,
        fixed in 0..2u64,
    ) {
        check_slice(&solver(Device::Cpu), &request, across, 2 + (across - 2 + step) % 4, fixed);
    }

    #[test]
    fn an_analyst_answers_as_a_search_from_each_position(request in any_request(600), picks: [usize; 6]) {
        let solver = solver(Device::Cpu);
        let rules = rules_of(&request);
        let rows = expected_rows(&request);
        let mut analyst = solver.analyst();
        for pick in picks {
            let request = Request { start: rules.position(&rows[pick % rows.len()].counts), ..request.clone() };
            let shared = analyst.situation(&request).and_then(|situation| situation.analyze());
            let alone = solver.situation(&request).and_then(|situation| situation.analyze());
            assert_eq!(format!("{shared:?}"), format!("{alone:?}"));
        }
    }

    #[test]
    fn a_trial_finds_the_winner_and_a_legal_refutation(request in any_request(1500), salt: usize) {
        let side = request.seating.seats()[salt % request.seating.len()];
        let mut seats = seats_of(&request.seating, side);
        seats.truncate(1 + salt / 32 % seats.len());
        let strategy = |decision: &Decision| Ok(erratic(salt, decision.counts(), decision.options().len()));
        let trial = solver(Device::Cpu).test_strategy(&request, &seats, strategy).unwrap();
        assert_eq!(trial.winner, winner_against_erratic(&request, &seats, salt));
        assert_eq!(trial.refutation.is_none(), trial.winner == Some(side));
        if trial.refutation.is_some() {
            check_refutation(&request, &seats, salt, &trial);
        }
    }

    #[test]
    fn a_strategy_read_from_a_table_is_never_refuted(request in any_request(1500)) {
        let solver = solver(Device::Cpu);
        let table = solver.table(&request).unwrap();
        let Some(winner) = solver.solve(&request).unwrap().winner else { return Ok(()) };
        let from_table = |decision: &Decision| {
            let (best, _) = table.situation(&decision.position(), decision.to_move())?.best()?.unwrap();
            Ok(decision.options().iter().position(|(played, _)| *played == best).unwrap())
        };
        let trial = solver.test_strategy(&request, &seats_of(&request.seating, winner), from_table).unwrap();
        assert_eq!((trial.winner, trial.refutation), (Some(winner), None));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn conditions_keep_just_the_positions_that_meet_them(
        request in any_request(1200),
        drawn in proptest::collection::vec(any_condition(), 0..3),
        only in any_kind(),
    ) {
        let selection = Selection { conditions: drawn.iter().map(Drawn::parsed).collect(), only, ..Default::default() };
        check_list(&solver(Device::Cpu), &request, &selection, |row| drawn.iter().all(|it| it.holds(row)));
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_gpu_finds_the_same_censuses_values_and_slices(request in any_request(500)) {
        if testing::gpu().is_some() {
            let solver = solver(Device::Adapter(0));
            check_values(&solver, &request);
            check_slice(&solver, &request, 2, 3, 1);
        }
    }
}

#[test]
fn censuses_of_many_chunks_and_bands_equal_the_reference() {
    let accelerated = Game::nacci(12, 1).unwrap().with_variant(crate::Variant::Accelerated);
    check_values(&solver(Device::Cpu), &Request::new(accelerated, 1900).unwrap());

    let request = Request::new(Game::fibonacci(), 200).unwrap();
    for by in [CensusBy::Grundy, CensusBy::Depth, CensusBy::Pieces, CensusBy::Layer] {
        let classes = solver(Device::Cpu).census(&request, by).unwrap();
        assert_eq!(classes.iter().map(|class| class.losing_positions).sum::<u64>(), 1_257_119, "{by}");
    }
}

#[test]
fn a_walk_passes_over_what_it_excludes() {
    let rules = Rules::at(&Game::fibonacci(), 1000).unwrap();
    for text in ["s4..=0", "layer<30", "pieces>950", "s1>=940", "s1<=3,s5..=0", "s2>s1,s2>450"] {
        let conditions = text.split(',').map(|condition| condition.parse().unwrap()).collect();
        let mut kept = 0;
        let mut steps = 0;
        let count = |sifted: Sifted| {
            steps += 1;
            kept += u64::from(matches!(sifted, Sifted::Kept(_)));
            assert!(steps < 100 + 5 * kept, "{text}: {steps} steps for {kept}");
            crate::Result::<()>::Ok(())
        };
        Sieve::new(&Selection { conditions, ..Default::default() }, &rules).unwrap().walk(count).unwrap();
        assert!(kept > 0, "{text}");
    }
}

#[test]
fn conditions_read_in_every_spelling_and_nonsense_does_not() {
    for (text, printed) in [("S2 == 1", "s2=1"), ("s2≠1", "s2!=1"), ("s2 ≤ +1", "s2<=1"), ("s4.. % 2 ≥ 1", "s4..%2>=1")]
    {
        assert_eq!(text.parse::<Condition>().unwrap().to_string(), printed);
    }
    let nonsense = ["", "s0=1", "s1", "s1=", "s=1", "t1=1", "s1=<1", "s1=-1", "s1=1=1", "1<2", "s1%0=0", "s1%2=s2"];
    for text in nonsense.into_iter().chain(["layer..=0", "s1<s2..", "1<s2<3", "s4..6=0", "s1=1 0"]) {
        assert!(text.parse::<Condition>().is_err(), "{text}");
    }
}

/// Counts the expansions that begin.
#[derive(Default)]
struct Searches(AtomicUsize);

impl Observer for Searches {
    fn progress(&self, stage: &str, done: u64, _total: Option<u64>) {
        if stage == "expanding" && done == 1 {
            self.0.fetch_add(1, Relaxed);
        }
    }
}

#[test]
fn an_analyst_searches_a_small_game_at_most_twice() {
    let searches = Arc::new(Searches::default());
    let solver = solver(Device::Cpu).with_observer(searches.clone());
    let mut analyst = solver.analyst();
    let games = [30, 31].map(|n| Request { engine: Engine::Graph, ..Request::new(Game::fibonacci(), n).unwrap() });
    let [smaller, larger] = games.each_ref().map(expected_rows);
    for pair in smaller.iter().rev().zip(larger.iter().rev()) {
        for (request, row) in games.iter().zip(<[&Row; 2]>::from(pair)) {
            let start = rules_of(request).position(&row.counts);
            let analysis = analyst.situation(&Request { start, ..request.clone() }).unwrap().analyze().unwrap();
            assert_eq!((analysis.grundy, analysis.moves_to_end), (row.grundy, row.depth));
        }
    }
    assert_eq!(searches.0.load(Relaxed), 4);
}

#[test]
fn an_analyst_leaves_a_large_game_unsolved_for_a_few_small_positions() {
    let searches = Arc::new(Searches::default());
    let solver = solver(Device::Cpu).with_observer(searches.clone());
    let mut analyst = solver.analyst();
    for text in ["1^2 3 233", "1 2^2 233", "1^5 233", "1^5 89 144"] {
        let game = Game::fibonacci();
        analyst.situation(&Request::from_position(game.clone(), game.position(text).unwrap())).unwrap();
    }
    // One for each, and one attempt at the whole that is soon given up.
    assert_eq!(searches.0.load(Relaxed), 5);
}

#[test]
fn a_fixed_strategy_picks_the_moves_that_a_simulation_plays() {
    for game in [Game::fibonacci(), Game::nacci(2, 2).unwrap()] {
        let request = Request::new(game, 500).unwrap();
        let rules = rules_of(&request);
        for strategy in [Fixed::CombineLargest, Fixed::SplitLargest, Fixed::CombineSmallest, Fixed::SplitSmallest] {
            let next = |counts: &Vec<u32>| {
                let turns = rules.turns(counts);
                (!turns.is_empty()).then(|| turns[strategy.pick(&rules, &turns)].after.clone())
            };
            let moves = std::iter::successors(Some(rules.start.clone()), next).count() as u64 - 1;
            let simulation = Simulation { strategies: vec![strategy], ..Simulation::new(1) };
            assert_eq!(solver(Device::Cpu).simulate(&request, &simulation).unwrap().longest, moves, "{strategy}");
        }
    }
}

#[test]
fn a_strategy_that_names_no_option_is_refused() {
    let request = Request::new(Game::fibonacci(), 9).unwrap();
    let error = solver(Device::Cpu).test_strategy(&request, &[2], |_| Ok(7)).unwrap_err();
    assert_eq!(error.to_string(), "at 1^7 2 the strategy chose option 7; the options are 0 to 1");
}

#[test]
fn all_seatings_are_as_many_as_the_stirling_numbers_say() {
    for (seats, teams, stirling) in [(2, 2, 1), (6, 2, 31), (6, 3, 90), (7, 4, 350), (5, 5, 1)] {
        let seatings: Vec<Seating> = Seating::all(seats, teams).unwrap().collect();
        assert_eq!(seatings.len(), stirling);
        assert!(seatings.is_sorted_by(|one, next| one.seats() < next.seats()));
        let is_named_in_order = |seating: &Seating| seating.sides().iter().map(|it| it.number()).eq(1..=teams as u8);
        assert!(seatings.iter().all(is_named_in_order));
    }
}
