//! Repeated times of one step, and whether two such series really differ.
//!
//! Times have outliers and no bell shape, so everything here goes by rank.

use std::time::Duration;

/// With fewer runs than this, even series that do not overlap at all fail the test of ranks.
pub(super) const FEWEST_TO_COMPARE: usize = 7;
/// How many standard deviations the sum of ranks must be from that of equal series. Chance gives 3 once in 370 times.
const DEVIATIONS: f64 = 3.0;
/// Where a program happens to lie in memory can move its time a little, on every run alike.
const LEAST_CHANGE: f64 = 0.05;

/// Times in seconds, sorted. There is at least one.
pub(super) struct Samples(Vec<f64>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Faster,
    Slower,
    Noise,
}

impl Verdict {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Noise => "noise",
        }
    }
}

impl Samples {
    /// `None` if there are no times.
    pub(super) fn new(times: &[Duration]) -> Option<Self> {
        let mut seconds: Vec<f64> = times.iter().map(Duration::as_secs_f64).collect();
        seconds.sort_by(f64::total_cmp);
        (!seconds.is_empty()).then_some(Self(seconds))
    }

    /// The time that this share of the runs did not pass.
    pub(super) fn quantile(&self, share: f64) -> f64 {
        let position = share * (self.0.len() - 1) as f64;
        let (below, above) = (self.0[position.floor() as usize], self.0[position.ceil() as usize]);
        below + (above - below) * position.fract()
    }

    pub(super) fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// Half the distance between the quartiles, as a share of the median.
    pub(super) fn spread(&self) -> f64 {
        (self.quantile(0.75) - self.quantile(0.25)) / 2.0 / self.median().max(f64::MIN_POSITIVE)
    }

    /// By what share the median is above the baseline's, and what the Mann-Whitney test makes of that.
    pub(super) fn against(&self, baseline: &Self) -> (f64, Verdict) {
        let change = (self.median() - baseline.median()) / baseline.median().max(1e-9);
        let beaten_by =
            |time: &f64| baseline.0.partition_point(|it| it < time) + baseline.0.partition_point(|it| it <= time);
        let losses = self.0.iter().map(beaten_by).sum::<usize>() as f64 / 2.0;
        let (ours, theirs) = (self.0.len() as f64, baseline.0.len() as f64);
        let deviations = (losses - ours * theirs / 2.0) / (ours * theirs * (ours + theirs + 1.0) / 12.0).sqrt();
        let verdict = match () {
            () if deviations >= DEVIATIONS && change >= LEAST_CHANGE => Verdict::Slower,
            () if deviations <= -DEVIATIONS && change <= -LEAST_CHANGE => Verdict::Faster,
            () => Verdict::Noise,
        };
        (change, verdict)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(micros: impl IntoIterator<Item = u64>) -> Samples {
        Samples::new(&micros.into_iter().map(Duration::from_micros).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn an_outlier_moves_neither_median_nor_spread() {
        let samples = series([110, 90, 100, 80, 9000]);
        assert!((samples.median() - 100e-6).abs() < 1e-12 && (samples.spread() - 0.1).abs() < 1e-9);
    }

    #[test]
    fn a_difference_must_be_both_steady_and_large() {
        let fewest = FEWEST_TO_COMPARE as u64;
        let verdict = |ours: Samples, runs: u64| ours.against(&series(1000..1000 + runs)).1;
        assert_eq!(verdict(series(1200..1200 + fewest), fewest), Verdict::Slower);
        assert_eq!(verdict(series(800..800 + fewest), fewest), Verdict::Faster);
        assert_eq!(verdict(series(1200..1199 + fewest), fewest - 1), Verdict::Noise);
        assert_eq!(verdict(series(1020..1030), 10), Verdict::Noise);
        assert_eq!(verdict(series((0..10).map(|run| 700 + 100 * run)), 10), Verdict::Noise);
    }
}
