//! Every kernel, on the CPU and on the first adapter if there is one.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use zeckon::{Device, Engine, Game, Measure, Method, Options, Request, Result, Simulation, Solver};

fn request(n: u64, engine: Engine) -> Request {
    let mut request = Request::new(Game::fibonacci(), n).unwrap();
    request.engine = engine;
    request
}

type Job = fn(&Solver) -> Result<()>;

const JOBS: [(&str, Job); 6] = [
    ("graph 120", |solver| solver.solve(&request(120, Engine::Graph)).map(drop)),
    ("sweep 300", |solver| solver.solve(&request(300, Engine::Sweep)).map(drop)),
    ("exact 80", |solver| solver.lengths(&request(80, Engine::Auto), Measure::Games, Method::Exact).map(drop)),
    ("float 100", |solver| solver.lengths(&request(100, Engine::Auto), Measure::Random, Method::Float).map(drop)),
    ("moments 120", |solver| solver.lengths(&request(120, Engine::Auto), Measure::Games, Method::Moments).map(drop)),
    ("simulate 1000", |solver| solver.simulate(&request(1000, Engine::Auto), &Simulation::new(1 << 14)).map(drop)),
];

fn kernels(criterion: &mut Criterion) {
    for device in [Device::Cpu, Device::Adapter(0)] {
        let mut options = Options::default();
        options.device = device;
        let solver = Solver::new(options).unwrap();
        // The answer names the device, and so labels a software driver as one.
        let label = match solver.solve(&request(10, Engine::Graph)) {
            Ok(solution) => solution.device,
            Err(error) => return eprintln!("no GPU benchmarks: {error}"),
        };
        for (name, job) in JOBS {
            let mut group = criterion.benchmark_group(name);
            group
                .sample_size(10)
                .bench_function(BenchmarkId::from_parameter(label), |timer| timer.iter(|| job(&solver).unwrap()));
        }
    }
}

criterion_group!(benches, kernels);
criterion_main!(benches);
