//! `chartgate rules`, `completions` and `man`: what the program says about itself.

use std::io;

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use super::print;
use crate::base::error::{Error, Result};
use crate::report::{self, CatalogFormat};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chartgate rules\n  chartgate rules undefined-env-reference")]
pub struct RulesArgs {
    /// The rule to explain [default: list them all]
    id: Option<String>,
    /// The format of the answer
    #[arg(long, value_enum, default_value = "text")]
    format: CatalogFormat,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  source <(chartgate completions bash)\n  \
    chartgate completions fish > ~/.config/fish/completions/chartgate.fish")]
pub struct CompletionsArgs {
    /// The shell to write them for
    shell: Shell,
}

pub fn rules(args: &RulesArgs) -> Result<u8> {
    let text = match &args.id {
        Some(id) => report::explain_rule(id, args.format)?,
        None => report::list_rules(args.format)?,
    };
    print(&text, None).map(|()| 0)
}

pub fn completions(args: &CompletionsArgs, mut root: Command) -> Result<u8> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut root, "chartgate", &mut script);
    print(&String::from_utf8_lossy(&script), None).map(|()| 0)
}

pub fn man(root: Command) -> Result<u8> {
    let page = man_page(root).map_err(|cause| Error::new(format!("cannot write the man page: {cause}")))?;
    print(&page, None).map(|()| 0)
}

/// One page, with a section per verb, so that there is one file to install.
fn man_page(root: Command) -> io::Result<String> {
    let mut root = root.disable_help_subcommand(true);
    root.build();
    let opening = [Man::render_title, Man::render_name_section, Man::render_synopsis_section];
    let mut page = roff(&root, &opening)? + &roff(&root, &[Man::render_options_section])? + &examples(&root);
    for verb in root.get_subcommands() {
        let sections = [Man::render_synopsis_section, Man::render_description_section, Man::render_options_section];
        let body = (roff(verb, &sections)? + &examples(verb)).replace("\n.SH ", "\n.SS ");
        page += &format!(".SH \"CHARTGATE {}\"\n{body}", verb.get_name().to_uppercase());
    }
    Ok(page)
}

type Section = fn(&Man, &mut dyn io::Write) -> io::Result<()>;

fn roff(command: &Command, sections: &[Section]) -> io::Result<String> {
    let (man, mut text) = (Man::new(command.clone()), Vec::new());
    sections.iter().try_for_each(|section| section(&man, &mut text))?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// The text after a command's help, with its layout kept.
fn examples(command: &Command) -> String {
    let Some(text) = command.get_after_help().map(ToString::to_string) else { return String::new() };
    let escaped = text.replace("Examples:\n", "").replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq");
    format!(".SH EXAMPLES\n.nf\n\\&{}\n.fi\n", escaped.replace('\n', "\n\\&"))
}
