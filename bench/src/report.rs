//! Taking turns at measurements, and printing their medians, spread and ratios.

use std::fmt::Write;
use std::time::Instant;

/// One way of doing a piece of work. Each call does it once, and returns the figure to compare.
pub type Contender<'a> = (&'a str, Box<dyn FnMut() -> f64 + 'a>);

/// The seconds that `work` takes.
pub fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// The sample that the given share of `samples` is below.
pub fn quantile(samples: &mut [f64], share: f64) -> f64 {
    let rank = ((samples.len() - 1) as f64 * share).round() as usize;
    *samples.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The figures of one contender.
#[derive(Clone)]
pub struct Series {
    pub name: String,
    /// One for each round.
    samples: Vec<f64>,
}

impl Series {
    /// A series of samples in the order in which they were taken.
    pub fn new(name: &str, samples: Vec<f64>) -> Self {
        let name = name.into();
        Self { name, samples }
    }

    /// The sample that the given share of them is below.
    pub fn quantile(&self, share: f64) -> f64 {
        quantile(&mut self.samples.clone(), share)
    }

    /// The middle sample.
    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }
}

/// The results of one piece of work.
#[derive(Clone)]
pub struct Table {
    pub title: String,
    pub unit: String,
    pub series: Vec<Series>,
}

impl Table {
    /// The median, over the rounds, of one contender's figure divided by another's. A machine's
    /// speed drifts, so this is steadier than the ratio of two medians.
    pub fn ratio(&self, above: &str, below: &str) -> f64 {
        let [above, below] = [above, below].map(|name| {
            let series = self.series.iter().find(|series| series.name == name);
            &series.expect("a contender of that name").samples
        });
        let mut ratios: Vec<f64> = above.iter().zip(below).map(|(a, b)| a / b).collect();
        quantile(&mut ratios, 0.5)
    }
}

/// What a ratio should be.
#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

/// The output, which is Markdown.
#[derive(Default)]
pub struct Report {
    pub tables: Vec<Table>,
    goals: String,
}

impl Report {
    /// Runs each contender `rounds` times, in a new order each round.
    pub fn compare(
        &mut self,
        title: &str,
        unit: &str,
        rounds: usize,
        mut contenders: Vec<Contender>,
    ) -> Table {
        let mut samples = vec![Vec::new(); contenders.len()];
        let mut order: Vec<usize> = (0..contenders.len()).collect();
        for _ in 0..rounds {
            fastrand::shuffle(&mut order);
            for &index in &order {
                samples[index].push(contenders[index].1());
            }
        }
        let series = contenders
            .iter()
            .zip(samples)
            .map(|((name, _), all)| Series::new(name, all));
        self.table(title, unit, series.collect())
    }

    /// Prints figures that were measured some other way.
    pub fn table(&mut self, title: &str, unit: &str, series: Vec<Series>) -> Table {
        println!("\n| {title} | median, {unit} | least | most |\n|---|--:|--:|--:|");
        for row in &series {
            let [median, least, most] = [0.5, 0.0, 1.0].map(|share| figure(row.quantile(share)));
            println!("| {} | {median} | {least} | {most} |", row.name);
        }
        let table = Table {
            title: title.into(),
            unit: unit.into(),
            series,
        };
        self.tables.push(table.clone());
        table
    }

    /// Holds a figure to its goal, in the closing table.
    pub fn goal(&mut self, what: &str, value: f64, goal: Goal) {
        let (bound, met) = match goal {
            Goal::AtLeast(least) => (format!("at least {least}"), value >= least),
            Goal::AtMost(most) => (format!("at most {most}"), value <= most),
        };
        let met = if met { "yes" } else { "**no**" };
        writeln!(
            self.goals,
            "| {what} | {} | {bound} | {met} |",
            figure(value)
        )
        .unwrap();
    }

    /// Adds to the closing table the ratio of two contenders that are alike, which shows the noise.
    pub fn control(&mut self, what: &str, ratio: f64) {
        writeln!(self.goals, "| {what} | {} | near 1 | |", figure(ratio)).unwrap();
    }

    /// Prints the goals.
    pub fn finish(&self) {
        print!(
            "\n| Goal | measured | should be | met |\n|---|--:|--:|---|\n{}",
            self.goals
        );
    }
}

/// A number with about three digits that matter.
pub fn figure(value: f64) -> String {
    let decimals = match value.abs() {
        100.0.. => 0,
        10.0.. => 1,
        1.1.. => 2,
        _ => 3,
    };
    format!("{value:.decimals$}")
}
