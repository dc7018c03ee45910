//! Conditions and slices, against the reference solver.

use proptest::prelude::*;

use super::positions::{Row, any_request, expected_rows, listed, rules_of};
use super::solver;
use crate::game::{Rules, Sieve, Sifted};
use crate::gpu::testing;
use crate::testing::seeded;
use crate::{Condition, Device, Entry, Game, PositionKind, Request, Selection, Solver};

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
                Some(first) => {
                    let first: usize = first.parse().unwrap();
                    (first..=first.max(row.counts.len())).map(|number| row.count(number)).collect()
                }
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
    draws.prop_map(|(left, modulus, sign, right)| {
        // A remainder is compared only with a number.
        let modulus = if right.parse::<u64>().is_ok() { modulus } else { None };
        Drawn { left, modulus, sign, right }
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

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_slice_equals_its_positions_one_by_one(
        request in any_request(4000),
        across in 2..6usize,
        step in 1..4usize,
        fixed in 0..2u64,
    ) {
        prop_assume!(!rules_of(&request).has_labels());
        check_slice(&solver(Device::Cpu), &request, across, 2 + (across - 2 + step) % 4, fixed);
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
    fn a_gpu_finds_the_same_slices(request in any_request(500)) {
        if testing::gpu().is_some() {
            let solver = solver(Device::Adapter(0));
            check_slice(&solver, &request, 2, 3, 1);
        }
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
