use recado_web::Router;

pub fn routes(router: Router) -> Router {
    router
}
