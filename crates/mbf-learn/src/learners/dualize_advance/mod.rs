//! Dualize-and-advance (Gunopulos and others, 2003) with Junker's QuickXplain.

mod descent;
mod scout;
mod shrink;

use mbf_poset::{Domain, Point};

use self::descent::Descent;
use self::scout::Scout;
use self::shrink::Shrink;
use crate::{Answer, Context, Learner};

/// Asks a maximal unclassified point. If it is false, it is on the border; if it is true, a walk
/// takes it down to a minimal true point. While every walk waits for an answer, another starts.
#[derive(Default)]
pub(crate) struct DualizeAdvance {
    walks: Vec<Walk>,
    /// How many answers have been read.
    read: usize,
    /// Where walks have ended.
    ends: Vec<Point>,
    scout: Option<Scout>,
}

struct Walk {
    /// A true point with no known true point below it.
    point: Point,
    /// The lower point that it wants to know about.
    question: Option<Point>,
    route: Option<Route>,
    /// Tells it apart from the other walks under way, so that it heads for another cause.
    lane: u8,
}

enum Route {
    Variables(Shrink),
    Elements(Descent),
}

impl Learner for DualizeAdvance {
    fn propose(&mut self, context: &mut Context<'_>) -> Option<Point> {
        self.read_answers(context);
        let mut slot = self.walks.len();
        while slot > 0 {
            slot -= 1;
            match self.walks[slot].question(context) {
                Some(question) if context.in_flight().contains(question) => {}
                Some(question) => return Some(question.clone()),
                None => self.ends.push(self.walks.remove(slot).point),
            }
        }
        if context.in_flight().is_empty() {
            return context.find_open();
        }
        self.scout.get_or_insert_with(|| Scout::new(context.domain())).next(context, &self.ends)
    }
}

impl DualizeAdvance {
    fn free_lane(&self) -> u8 {
        (0..=u8::MAX).find(|&lane| self.walks.iter().all(|walk| walk.lane != lane)).unwrap_or(0)
    }

    fn read_answers(&mut self, context: &Context<'_>) {
        let knowledge = context.knowledge();
        let news = &knowledge.answers()[self.read..];
        if self.read == 0 {
            self.walks = knowledge.frontier(true).into_iter().map(|p| Walk::new(p, 0)).collect();
        } else {
            for (point, _) in news.iter().filter(|answer| answer.1) {
                // One walk is enough to find a cause below this point.
                let asker = self.walks.iter().position(|w| w.question.as_ref() == Some(point));
                let mut walk = match asker {
                    Some(slot) => self.walks.remove(slot),
                    None => Walk::new(point.clone(), self.free_lane()),
                };
                walk.reply(Answer::True, context.domain());
                self.walks.retain(|other| !point.is_below(&other.point));
                self.walks.push(walk);
            }
        }
        self.read += news.len();
    }
}

impl Walk {
    fn new(point: Point, lane: u8) -> Self {
        Self { point, question: None, route: None, lane }
    }

    /// The next lower point that is open or in flight, until the walk ends.
    fn question(&mut self, context: &Context<'_>) -> Option<&Point> {
        let domain = context.domain();
        loop {
            if self.question.is_none() {
                let start = || match domain.has_elements() {
                    true => Route::Elements(Descent::new(domain, &self.point)),
                    false => Route::Variables(Shrink::new(domain, &self.point, self.lane)),
                };
                self.question = match self.route.get_or_insert_with(start) {
                    Route::Variables(shrink) => shrink.next(domain, &self.point),
                    Route::Elements(descent) => descent.next(),
                };
            }
            let question = self.question.as_ref()?;
            if context.knowledge().implies(question, false) {
                self.reply(Answer::False, domain);
            } else if context.is_untestable(question) {
                self.reply(Answer::Untestable, domain);
            } else {
                return self.question.as_ref();
            }
        }
    }

    fn reply(&mut self, reply: Answer, domain: &Domain) {
        let (Some(question), Some(route)) = (self.question.take(), &mut self.route) else { return };
        match route {
            Route::Variables(shrink) => shrink.reply(reply, domain, &self.point),
            Route::Elements(descent) => descent.reply(reply),
        }
        if reply == Answer::True {
            self.point = question;
        }
    }
}
