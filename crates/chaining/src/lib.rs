//! Spin's internal chaining names a component and skips the routes, so a caller must know which one serves a route.

/// Where the route with this template is served: at the component of the longest route in spin.toml that fits.
pub fn origin(template: &str) -> String {
    const ROUTES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/routes.rs"));
    let fit = |pattern: &str| {
        let (fixed, mut given) = (pattern.trim_end_matches("/..."), template.split('/'));
        let starts_it =
            fixed.split('/').all(|part| given.next().is_some_and(|own| part == own || part.starts_with(':')));
        (starts_it && (fixed != pattern || given.next().is_none())).then(|| fixed.split('/').count())
    };
    let component = ROUTES.iter().max_by_key(|(pattern, _)| fit(pattern)).map_or("", |(_, component)| component);
    format!("http://{component}.spin.internal")
}
