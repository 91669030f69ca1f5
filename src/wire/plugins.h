/* The plugins that come with Zoneline. They stand in the folder `zoneline` beside the library, as backend-NAME.so and
 * zoneline-collector-NAME.so. */
#ifndef ZONELINE_WIRE_PLUGINS_H
#define ZONELINE_WIRE_PLUGINS_H

#define BACKEND_PREFIX "backend-"
#define COLLECTOR_PREFIX "zoneline-collector-"

/* X(name, what its build needs) */
#define BRIDGES(X)                                                                                                \
    X("tracy",                                                                                                    \
      "Tracy's shared client (conda-forge: tracy-profiler-client; a static one needs zoneline::tracy linked in)") \
    X("itt", "Intel's ittapi (conda-forge: ittapi-static)")                                                       \
    X("nvtx", "the NVTX v3 headers (conda-forge: cuda-nvtx-dev)")                                                 \
    X("apex", "Zoneline's bridges, which for APEX need no package")

#endif
