//! Turns cases into objects or failures. Helm is the only renderer; batching sits behind `Renderer`.

mod arguments;
mod batch;
mod case;
mod documents;
mod download;
mod failure;
mod lookup;
pub mod notes;
pub mod origin;
mod overrides;
mod plain;
mod post_render;
mod program;
mod rendered_case;
mod renderer;
mod spot_check;
mod stabilise;
mod supplied;
mod tracer;

pub use arguments::reproduce;
pub use batch::Store;
pub use case::*;
pub use overrides::Override;
pub use post_render::{PostRender, Rewrite, post_render_program};
pub use program::{Helm, search_path};
pub use rendered_case::RenderedCase;
pub use renderer::Renderer;
pub use supplied::{as_templates_see, check_flag, merged, supplied};
pub use tracer::Tracer;
