//! The options of the library's queries are the program's flags. `python/tests/test_package.py` follows them on to Python.

use zeckon::{
    CensusBy, CensusQuery, EstimateQuery, LengthsQuery, Measure, Query, Simulation, SolveQuery, TrialQuery, records,
};

use crate::Desk;

fn assert_has_flags<Q: Query>(query: &Q) {
    let help = Desk::new().text(&format!("{} --help", Q::NAME));
    for option in records::fields(query).keys() {
        let flag = format!("--{}", option.replace('_', "-"));
        assert!(help.split_whitespace().any(|word| word == flag), "{} has no {flag}", Q::NAME);
    }
}

#[test]
fn each_option_of_a_query_is_a_flag_of_its_command() {
    assert_has_flags(&SolveQuery);
    assert_has_flags(&TrialQuery::new(&[]));
    assert_has_flags(&LengthsQuery::new(Measure::Games, None).unwrap());
    assert_has_flags(&Simulation::default());
    assert_has_flags(&CensusQuery::new(CensusBy::Grundy));
    assert_has_flags(&EstimateQuery::new(1));
}
