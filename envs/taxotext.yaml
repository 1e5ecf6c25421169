# For `snakemake --sdm conda`. The pins are those of requirements.txt, which a test checks.
# The jobs find the library through the link workflow/scripts/taxotext.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - chardet==7.9.0
      - huggingface-hub==2.10.0
      - jinja2==3.1.6
      - liblinear-official==2.50.0
      - llvmlite==0.50.0
      - matplotlib==3.11.2
      - numba==0.68.1
      - numpy==2.5.5
      - nltk==3.10.4
      - onnx==1.24.0
      - onnxruntime==1.32.0
      - openpyxl==3.1.5
      - pandas==3.1.2
      - protobuf==7.37.1
      - pyarrow==27.0.0
      - pystemmer==3.2.1
      - python-calamine==0.12.0
      - rdflib==7.6.0
      - requests==2.34.2
      - rich==15.0.0
      - safetensors==0.8.0
      - scikit-learn==1.10.0
      - scipy==1.18.1
      - stop-words==2025.11.4
      - tenacity==9.3.0
      - threadpoolctl==3.8.0
      - tokenizers==1.0.1
      - tqdm==4.70.2
      - typer==0.37.1
      - urllib3==2.8.1
      - xlsxwriter==3.3.8
      - xxhash==4.1.0
