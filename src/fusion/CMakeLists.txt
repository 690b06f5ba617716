toprope_engine_module()
