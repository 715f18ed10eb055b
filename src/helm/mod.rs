//! Turns cases into objects or failures. Helm is the only renderer; batching sits behind `Renderer`.

mod arguments;
mod batch;
mod documents;
mod download;
mod failure;
mod plain;
mod post_render;
mod program;
mod renderer;
mod spot_check;
mod stabilise;
mod subcharts;
mod supplied;

pub use arguments::{as_path, chart_argument, quote, reproduce};
pub use program::Helm;
pub use renderer::Renderer;
pub use supplied::{check_flag, supplied};
