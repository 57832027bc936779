//! A tenant's own server: the API behind its tools, or the receiver of its events.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use super::{Answer, Request, mount};
use crate::eventually;

#[derive(Clone)]
pub struct Endpoint {
    /// With no trailing slash.
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    routes: HashMap<String, Route>,
    requests: Vec<Request>,
}

type Responder = Box<dyn FnMut(&Request) -> Answer + Send>;

#[derive(Default)]
struct Route {
    next: VecDeque<Answer>,
    usual: Option<Responder>,
}

/// A route is written `POST /bookings`; `*` stands for every request that has no route. Anything else gets 404.
impl Endpoint {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let served = state.clone();
        Self { url: mount("endpoint", move |request| served.lock().unwrap().answer(request)), state }
    }

    pub fn on(&self, route: &str, answer: Answer) {
        self.serve(route, move |_| answer.clone());
    }

    pub fn serve(&self, route: &str, respond: impl FnMut(&Request) -> Answer + Send + 'static) {
        self.state.lock().unwrap().routes.entry(route.into()).or_default().usual = Some(Box::new(respond));
    }

    /// Queues an answer that is given once, ahead of the usual one.
    pub fn once(&self, route: &str, answer: Answer) {
        self.state.lock().unwrap().routes.entry(route.into()).or_default().next.push_back(answer);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }

    pub fn requests_to(&self, route: &str) -> Vec<Request> {
        self.requests().into_iter().filter(|request| route_of(request) == route).collect()
    }

    /// All requests, once there are at least so many.
    pub async fn receives(&self, count: usize) -> Vec<Request> {
        let enough = async || Some(self.requests()).filter(|requests| requests.len() >= count);
        eventually(&format!("{count} request(s) to the tenant's endpoint"), enough).await
    }
}

impl State {
    fn answer(&mut self, request: Request) -> Answer {
        let name = Some(route_of(&request)).filter(|name| self.routes.contains_key(name)).unwrap_or("*".into());
        let route = self.routes.get_mut(&name);
        let answer = route.and_then(|route| route.next.pop_front().or_else(|| Some(route.usual.as_mut()?(&request))));
        self.requests.push(request);
        answer.unwrap_or_else(|| Answer::status(404))
    }
}

fn route_of(request: &Request) -> String {
    format!("{} {}", request.method, request.path)
}
