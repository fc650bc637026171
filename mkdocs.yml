site_name: Glasswork
site_description: Learning systems whose answers can be read and checked
strict: true
use_directory_urls: false  # So that site/index.html opens without a server.

exclude_docs: "*.py*"

validation:
  anchors: warn
  unrecognized_links: warn

theme:
  name: readthedocs
  highlightjs: false  # It would be fetched from elsewhere.

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 2}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_section_style: list
            extensions: [docs/attrs_signatures.py, docs/unlisted.py]
            filters: public
            heading_level: 1
            inherited_members: true
            members_order: [__all__, source]
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            line_length: 80

nav:
  - Home: index.md
  - Programs (nvm):
      - tutorials/nvm.md
      - tutorials/networks.md
      - nvm.md
      - How functions are found: search.md
      - text.md
      - grammars.md
      - programs.md
      - rules.md
      - machines.md
      - training.md
  - Control (lmdp):
      - tutorials/lmdp.md
      - lmdp.md
      - fitting.md
      - behaviour.md
  - Learning dynamics (depth):
      - tutorials/depth.md
      - depth.md
      - depth-theory.md
  - For all parts:
      - files.md
      - reports.md
      - sweeps.md
      - architecture.md
  - Reference:
      - reference/glasswork.md
      - reference/nvm.md
      - reference/training.md
      - reference/lmdp.md
      - reference/depth.md
      - reference/theory.md
  - Benchmarks:
      - benchmarks/nvm.md
      - benchmarks/text.md
      - benchmarks/grammars.md
      - benchmarks/compiler.md
      - benchmarks/training.md
      - benchmarks/lmdp.md
      - benchmarks/behaviour.md
      - benchmarks/depth.md
      - benchmarks/product.md
