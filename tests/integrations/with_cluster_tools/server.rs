//! An HTTP server on loopback, which stands in for a download site or for GitHub's API.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread;

use flate2::{Compression, write::GzEncoder};
use sha2::{Digest, Sha256};
use tiny_http::{Request, Response};

pub struct Server {
    pub url: String,
    listener: Arc<tiny_http::Server>,
}

impl Server {
    pub fn answering(mut answer: impl FnMut(&mut Request) -> (u16, Vec<u8>) + Send + 'static) -> Self {
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let shared = listener.clone();
        thread::spawn(move || {
            for mut request in shared.incoming_requests() {
                let (status, body) = answer(&mut request);
                request.respond(Response::from_data(body).with_status_code(status)).unwrap();
            }
        });
        Self { url: format!("http://{}", listener.server_addr()), listener }
    }

    pub fn with_files(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let files: HashMap<_, _> = files.into_iter().collect();
        Self::answering(move |request| files.get(request.url()).map_or((404, Vec::new()), |file| (200, file.clone())))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.unblock();
    }
}

/// An archive at `path` whose one `entry` is a program that prints `says`, and the checksum file beside it.
pub fn published(path: &str, entry: &str, says: &str) -> [(String, Vec<u8>); 2] {
    let program = format!("#!/bin/sh\necho {says}\n");
    let mut header = tar::Header::new_gnu();
    header.set_size(program.len() as u64);
    header.set_mode(0o755);
    header.set_uid(0);
    header.set_gid(0);
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    builder.append_data(&mut header, entry, program.as_bytes()).unwrap();
    let archive = builder.into_inner().unwrap().finish().unwrap();
    let checksum: String = Sha256::digest(&archive).iter().map(|byte| format!("{byte:02x}")).collect();
    [(path.to_owned(), archive), (format!("{path}.sha256sum"), format!("{checksum}  archive.tar.gz\n").into())]
}
