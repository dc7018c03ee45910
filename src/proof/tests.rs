//! The search agrees with every proof, and the checker passes no altered certificate that says something false.

use proptest::prelude::*;

use super::certificate::{Certificate, Fact, Reason};
use super::*;
use crate::error::Error;
use crate::game::{Ending, Game, GeneralRules, Seating, Side, Variant};
use crate::run::Run;
use crate::testing::{any_game, seating, seeded};
use crate::{Engine, Options, Request, Solver};

fn proof_of(game: &Game, seating: &Seating, up_to: u64) -> Option<Proof> {
    Search::new(game, seating, &Run::unlimited()).small_proof(up_to, Effort::Full).unwrap()
}

fn certificate_of(game: &str, seats: &str) -> Certificate {
    proof_of(&game.parse().unwrap(), &seats.parse().unwrap(), 60).unwrap().certificate
}

fn check(certificate: Certificate) -> Result<Proof, String> {
    Proof::check(certificate, &Run::unlimited()).map_err(|error| match error {
        Error::Mismatch(fault) => fault,
        other => panic!("{other}"),
    })
}

fn winner(solver: &Solver, game: &Game, seating: &Seating, n: u64) -> Option<Side> {
    let request =
        Request { seating: seating.clone(), engine: Engine::Reference, ..Request::new(game.clone(), n).unwrap() };
    solver.solve(&request).unwrap().winner
}

/// The reference solver finds what `proof` says, at its first n and so many `more`.
fn assert_true(solver: &Solver, proof: &Proof, more: u64) {
    for n in proof.proved_from()..=proof.proved_from() + more {
        let winner = winner(solver, proof.game(), proof.seating(), n);
        let context = proof.certificate();
        assert!(proof.outcome().is_none_or(|outcome| outcome.0 == winner), "n = {n}: {context}");
        assert!(winner.is_none_or(|winner| !proof.ruled_out().contains(&winner)), "n = {n}: {context}");
    }
}

fn solver() -> Solver {
    Solver::new(Options { device: crate::Device::Cpu, threads: Some(1), ..Options::default() }).unwrap()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_search_agrees_with_every_proof((game, start) in any_game(1500), seating in seating()) {
        prop_assume!(GeneralRules::new(&game, 1).is_ok() && seating.len() <= 7);
        let game = game.clone().with_misere(game.is_misere() && seating.sides().len() == 2);
        let up_to = start.total().clamp(1, 60);
        if let Some(proof) = proof_of(&game, &seating, up_to) {
            let more = if proof.rules.has_labels() { 3 } else { proof.proved_from().clamp(8, 16) };
            assert_true(&solver(), &proof, more);
            proof.in_words(Typesetting::PLAIN);
            proof.diagram();
        }
    }
}

#[test]
fn the_proofs_for_fibonacci_and_the_quilt_are_small() {
    let size = |game| {
        let certificate = certificate_of(game, "AB");
        let cases = certificate.claims[0].parts.iter().filter(|part| !part.suppose.is_empty()).count();
        (certificate.proved_from, certificate.positions.len(), cases)
    };
    assert_eq!([size("fibonacci"), size("quilt")], [(8, 8, 0), (12, 16, 1)]);
}

#[test]
fn a_larger_team_is_not_taken_to_do_better_under_misere() {
    let solver = solver();
    let misere = Game::fibonacci().with_misere(true);
    let mut has_another_winner = false;
    for seating in Seating::parse_teams("all:3..4").unwrap() {
        if let Some(proof) = proof_of(&misere, &seating, 16) {
            assert_true(&solver, &proof, 16);
        }
        let Some(normal) = proof_of(&Game::fibonacci(), &seating, 16) else { continue };
        let mut later = normal.proved_from()..=24;
        if later.any(|n| normal.outcome() != Some(Outcome(winner(&solver, &misere, &seating, n)))) {
            has_another_winner = true;
            assert!(check(Certificate { misere: true, ..normal.certificate }).unwrap_err().contains("larger team"));
        }
    }
    assert!(has_another_winner);
}

#[test]
fn accelerated_play_is_proved_by_parts_of_turns() {
    let game = Game::nacci(2, 1).unwrap().with_variant(Variant::Accelerated);
    let proof = proof_of(&game, &Seating::default(), 20).unwrap();
    assert_eq!((proof.outcome(), proof.proved_from()), (Some(Outcome(Some(Side::A))), 6));
    assert_true(&solver(), &proof, 40);
}

/// The same steps, with one fewer one in every position.
fn from_one_less(certificate: &mut Certificate) {
    let game: Game = certificate.game.parse().unwrap();
    certificate.proved_from -= 1;
    for name in &mut certificate.positions {
        let position = game.position(name).unwrap();
        let heaps = position.pieces().iter().map(|&(term, count)| format!("{term}^{}", count - u64::from(term == 1)));
        *name = game.position(&Vec::from_iter(heaps).join(" ")).unwrap().to_string();
    }
}

#[test]
fn each_kind_of_false_certificate_is_refused() {
    type Alteration = fn(&mut Certificate);
    let alterations: [(&str, Alteration); 12] = [
        ("do not give its winner", |it| it.winner = None),
        ("the claim about team", |it| {
            it.claims.truncate(1);
            it.claims[0].team = if it.claims[0].team == 'A' && it.claims[0].wins { 'B' } else { 'A' };
            it.claims[0].wins = true;
            it.winner = Some(Outcome(Some(if it.claims[0].team == 'A' { Side::A } else { Side::B })));
        }),
        ("is not the start", |it| it.proved_from -= 1),
        ("position", from_one_less),
        ("no move leads", |it| (it.game, it.ending) = ("recurrence:4,1".into(), Ending::Assumed)),
        ("opening that more ones do not change", |it| it.variant = "reversed".into()),
        ("why play ends", |it| it.ending = Ending::Cited),
        ("why play ends", |it| it.ending = Ending::Weights(vec![0, 0])),
        ("position", |it| drop(it.positions.pop())),
        ("listed twice", |it| it.positions.push(it.positions[1].clone())),
        ("no contradiction", |it| it.claims[0].parts.clear()),
        ("claims nothing", |it| it.claims.clear()),
    ];
    for (game, seats) in [("fibonacci", "AB"), ("2,1", "AB"), ("quilt", "AB"), ("1,2", "AABB"), ("fibonacci", "ABC")] {
        let right = certificate_of(game, seats);
        for (fault, alter) in alterations {
            let mut altered = right.clone();
            alter(&mut altered);
            let found = check(altered).map(drop).expect_err(fault);
            assert!(found.contains(fault), "{game} {seats}: {fault}: {found}");
        }
        // A small proof has no step and no case to spare.
        for (part, steps) in right.claims[0].parts.iter().map(|part| part.steps.len()).enumerate() {
            let mut altered = right.clone();
            altered.claims[0].parts.remove(part);
            assert!(check(altered).is_err(), "{game} {seats} without part {part}");
            for step in 0..steps {
                let mut altered = right.clone();
                altered.claims[0].parts[part].steps.remove(step);
                assert!(check(altered).is_err(), "{game} {seats} without step {step} of part {part}");
            }
        }
    }
}

#[test]
fn a_position_is_not_closed_while_any_move_lacks_only_ones() {
    // With just the first move, the start is closed. The second is not in play below n = 1000.
    let rules =
        |more: &str| format!("terms = [1, 2]\nrecurrence = [1, 1]\nlossy = true\ncarries = true\nmoves = [{more}]");
    let right = proof_of(&Game::from_rules(&rules("")).unwrap(), &Seating::default(), 20).unwrap().certificate;
    for (more, fault) in [
        ("'1000 S[1] -> nothing'", Some("is not closed")),
        ("'1000 S[1] + S[3] -> nothing'", Some("is not closed")),
        ("'1000 S[1] + S[9] -> nothing'", None),
        ("'1000 S[1] -> nothing as a last resort'", None),
    ] {
        let found = check(Certificate { rules: Some(rules(more)), ..right.clone() }).err();
        assert_eq!(found.is_some(), fault.is_some(), "{more}");
        assert!(found.unwrap_or_default().contains(fault.unwrap_or_default()), "{more}");
    }
}

#[test]
fn a_last_resort_is_no_step_of_a_proof() {
    let rules = |ending: &str| {
        let combines = "'2 S[1] -> S[2]', 'S[i-1] + S[i] -> S[i+1] for i >= 2'";
        format!("terms = [1, 2, 3, 5]\nmoves = [{combines}, '2 S[3] -> S[1] + S[4]{ending}']")
    };
    let right = proof_of(&Game::from_rules(&rules("")).unwrap(), &Seating::default(), 20).unwrap().certificate;
    let altered = Certificate { rules: Some(rules(" as a last resort")), ..right };
    assert!(check(altered).unwrap_err().contains("no move leads"));
}

/// Changes one thing, which may or may not matter.
fn alter_at_random(certificate: &mut Certificate, random: &mut fastrand::Rng) {
    let positions = certificate.positions.len() + 1;
    let sets = 1 << certificate.seats.len();
    let fact = Fact { position: random.usize(..positions), seats: random.u32(..=sets) };
    let claims = certificate.claims.len();
    let claim = &mut certificate.claims[random.usize(..claims)];
    let parts = claim.parts.len();
    let part = &mut claim.parts[random.usize(..parts)];
    let steps = part.steps.len();
    let (stated, reason) = &mut part.steps[random.usize(..steps)];
    match random.u8(..11) {
        0 => *stated = fact,
        1 => *reason = Reason::Closed(fact),
        2 => *reason = Reason::Move(fact, random.usize(..positions)),
        3 => *reason = Reason::Subset(fact, random.u32(..=sets)),
        4 => *reason = Reason::Case(random.usize(..parts)),
        5 => part.suppose.push(fact),
        6 => part.suppose.clear(),
        7 => certificate.misere ^= true,
        8 => {
            certificate.game =
                random.choice(["1,1", "1,2", "2,1", "quilt", "recurrence:1,0,1", "recurrence:1,2"]).unwrap().into()
        }
        9 => {
            certificate.variant =
                random.choice(["accelerated", "black-hole:S3", "black-hole:S4", "black-hole:S5"]).unwrap().into()
        }
        _ => {
            certificate.seats = random.choice(["AB", "BA", "AAB", "ABA", "ABC", "ABAB", "AABB", "ABCD"]).unwrap().into()
        }
    }
}

#[test]
fn a_certificate_that_is_altered_at_random_is_refused_or_still_true() {
    let solver = solver();
    let mut random = fastrand::Rng::with_seed(2021);
    let mut refused = 0;
    for (game, seats) in [("fibonacci", "AB"), ("quilt", "AB"), ("1,2", "ABA"), ("fibonacci", "ABC"), ("1,1", "ABBC")] {
        let right = proof_of(&game.parse().unwrap(), &seats.parse().unwrap(), 12).unwrap().certificate;
        for _ in 0..300 {
            let mut altered = right.clone();
            for _ in 0..random.u8(1..3) {
                alter_at_random(&mut altered, &mut random);
            }
            match check(altered) {
                Ok(proof) if proof.certificate != right => assert_true(&solver, &proof, 8),
                Ok(_) => {}
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 1000, "{refused}");
}
