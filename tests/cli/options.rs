//! The options of the library's queries are the program's flags, and the fields of their results get values.
//! `python/tests/test_package.py` follows the options on to Python.

use zeckon::{
    CensusBy, CensusQuery, Engine, EstimateQuery, Game, LengthsQuery, Measure, Options, Query, Request, Simulation,
    SolveQuery, Solver, Strategy, TrialQuery, Variant, records,
};

use crate::Desk;

/// Each option of `query` is a flag. Each field but the `blank` ones has, for `request`, a value that was found.
fn check<Q: Query>(query: &Q, request: &Request, blank: &[&str]) {
    let help = Desk::new().text(&format!("{} --help", Q::NAME));
    for option in records::fields(query).keys() {
        let flag = format!("--{}", option.replace('_', "-"));
        assert!(help.split_whitespace().any(|word| word == flag), "{} has no {flag}", Q::NAME);
    }

    let answer = Solver::new(Options::default()).unwrap().answer(request, query).unwrap();
    let found = query.records(request, &answer);
    let asked = records::of(request, query);
    assert!(asked.keys().all(|name| found[0].contains_key(name)), "{} hides an option", Q::NAME);
    let mut left_blank = query.records(request, &query.blank(request)).remove(0);
    left_blank.retain(|name, value| !asked.contains_key(name) && found.iter().all(|record| record[name] == *value));
    assert_eq!(Vec::from_iter(left_blank.keys()), blank, "{} by the {} engine", Q::NAME, request.engine);
}

#[test]
fn each_option_of_a_query_is_a_flag_and_each_field_is_found() {
    let mut request = Request::new(Game::fibonacci(), 20).unwrap();
    check(&TrialQuery::new(&[None, Some(Strategy::CombineLargest)]), &request, &["strategy_wins"]);
    check(&LengthsQuery::new(Measure::Games, None).unwrap(), &request, &["counted"]);
    check(&Simulation::new(100), &request, &["counted"]);
    check(&CensusQuery::new(CensusBy::Grundy), &request, &[]);
    check(&EstimateQuery::new(2), &request, &["sweep_obstacle", "ordered_bytes"]);
    for engine in [Engine::Sweep, Engine::Graph, Engine::Reference] {
        request.engine = engine;
        check(&SolveQuery, &request, &[]);
    }
    check(&SolveQuery, &Request::new(Game::fibonacci().with_variant(Variant::Ordered), 9).unwrap(), &[]);
}
