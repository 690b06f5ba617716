# Toprope's image with what `toprope judge` needs: PyTorch, and Python's headers for bindings.
FROM toprope
USER root
RUN apt-get update \
 && apt-get install -y --no-install-recommends python3-dev python3-venv \
 && rm -rf /var/lib/apt/lists/* \
 && python3 -m venv /opt/pytorch \
 && /opt/pytorch/bin/pip install --no-cache-dir torch numpy
ENV TOPROPE_PYTHON=/opt/pytorch/bin/python
USER toprope
